package demo

import (
	"math"
	"math/rand/v2"
)

const (
	days         = 30
	veterans     = 300_000 // users from before the month
	dailySignups = 6_000
	// A campaign brings many users, who do not stay. Later, a better welcome keeps more of them.
	campaignDay, welcomeDay = 9, 17
)

// weekRhythm scales activity, from Sunday.
var weekRhythm = [7]float64{0.76, 1, 1.02, 1.01, 0.99, 0.93, 0.73}

type person struct {
	joined  int
	habit   float64 // the lasting chance of a visit on a day
	novelty float64 // the chance that fades after joining
}

// A population's ids are its indexes, so they are in order of joining.
type population struct {
	random *rand.Rand
	people []person
}

func newPopulation(seed uint64) *population {
	p := &population{random: rand.New(rand.NewPCG(seed, 0))}
	for range veterans {
		p.people = append(p.people, person{joined: -1, habit: p.habit()})
	}
	return p
}

// habit makes most people occasional visitors, and a few of them regulars.
func (p *population) habit() float64 {
	if p.random.Float64() < 0.08 {
		return 0.75 + 0.45*p.random.Float64()
	}
	return 0.7 * math.Pow(p.random.Float64(), 3)
}

// live simulates the next day.
func (p *population) live(day int) (logins, signups bitset) {
	rhythm := weekRhythm[firstDay.AddDate(0, 0, day).Weekday()] * (0.98 + 0.04*p.random.Float64())
	arrivals, loyalty := dailySignups*rhythm, 0.55
	switch {
	case day == campaignDay || day == campaignDay+1:
		arrivals, loyalty = 3.5*arrivals, 0.25
	case day >= welcomeDay:
		loyalty = 0.8
	}
	for range int(arrivals) {
		signups.add(len(p.people))
		p.people = append(p.people, person{joined: day, habit: loyalty * p.habit(), novelty: loyalty * p.random.Float64()})
	}
	for id, who := range p.people {
		age := float64(day - who.joined)
		if age == 0 || p.random.Float64() < rhythm*(who.habit+who.novelty/(0.6+0.4*age)) {
			logins.add(id)
		}
	}
	return logins, signups
}

// A bitset has SETBIT's layout.
type bitset []byte

func (b *bitset) add(id int) {
	for len(*b) <= id/8 {
		*b = append(*b, 0)
	}
	(*b)[id/8] |= 0x80 >> (id % 8)
}
