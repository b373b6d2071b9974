package demo

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	days         = 730
	veterans     = 30_000 // users from before the first day
	firstSignups = 160    // a day, which doubles over the two years
	// A better welcome keeps more new users from this day on.
	welcomeDay = days - 45
)

var (
	// A campaign brings many users for three days, who do not stay.
	campaignDays = []int{140, 420, 505, days - 62}
	// weekRhythm scales activity, from Sunday.
	weekRhythm = [7]float64{0.76, 1, 1.02, 1.01, 0.99, 0.93, 0.73}
	platforms  = []group{{"ios", 0.42, 1.15}, {"android", 0.35, 0.95}, {"web", 0.23, 0.7}}
	plans      = []group{{"free", 0.8, 0.9}, {"pro", 0.15, 1.4}, {"team", 0.05, 1.7}}
)

// A group is a share of all users, and how keen they are.
type group struct {
	name            string
	share, keenness float64
}

type person struct {
	id, joined, leaves int
	habit              float64 // the lasting chance of a visit on a day
	novelty            float64 // the chance that fades after joining
	keenness           float64
}

// A population gives out ids in order of joining.
type population struct {
	random   *rand.Rand
	joined   int
	present  []person
	segments map[string]*bitset
}

// events is who did what on a day.
type events struct{ login, signup, cart, purchase bitset }

func newPopulation(seed uint64) *population {
	p := &population{random: rand.New(rand.NewPCG(seed, 0)), segments: map[string]*bitset{}}
	for range veterans {
		p.join(-100, 1)
	}
	return p
}

func (p *population) join(day int, loyalty float64) (id int) {
	id = p.joined
	p.joined++
	keenness := p.assign(id, "platform:", platforms) * p.assign(id, "plan:", plans)
	// Most people are occasional visitors, and a few of them are regulars.
	habit := 0.5 * math.Pow(p.random.Float64(), 3)
	if p.random.Float64() < 0.08 {
		habit = 0.75 + 0.45*p.random.Float64()
	}
	p.present = append(p.present, person{
		id: id, joined: day, leaves: max(day, 0) + 1 + int(450*loyalty*keenness*p.random.ExpFloat64()),
		habit: loyalty * keenness * habit, novelty: loyalty * keenness * p.random.Float64(), keenness: keenness,
	})
	return id
}

// assign puts a user in one of the groups.
func (p *population) assign(id int, kind string, groups []group) (keenness float64) {
	chosen := groups[0]
	for draw, at := p.random.Float64(), 0; draw >= 0 && at < len(groups); at++ {
		chosen, draw = groups[at], draw-groups[at].share
	}
	if p.segments[kind+chosen.name] == nil {
		p.segments[kind+chosen.name] = new(bitset)
	}
	p.segments[kind+chosen.name].add(id)
	return chosen.keenness
}

// live simulates the next day.
func (p *population) live(day int) (e events) {
	rhythm := weekRhythm[firstDay.AddDate(0, 0, day).Weekday()] * (0.98 + 0.04*p.random.Float64())
	arrivals, loyalty := firstSignups*rhythm*math.Exp2(float64(day)/days), 0.6
	switch {
	case slices.ContainsFunc(campaignDays, func(start int) bool { return start <= day && day < start+3 }):
		arrivals, loyalty = 9*arrivals, 0.3
	case day >= welcomeDay:
		loyalty = 0.85
	}
	for range int(arrivals) {
		e.signup.add(p.join(day, loyalty))
	}
	p.present = slices.DeleteFunc(p.present, func(who person) bool { return who.leaves <= day })
	for _, who := range p.present {
		age := float64(day - who.joined)
		if age > 0 && p.random.Float64() >= rhythm*(who.habit+who.novelty/(0.6+0.4*age)) {
			continue
		}
		e.login.add(who.id)
		if intent := p.random.Float64() / who.keenness; intent < 0.22 {
			e.cart.add(who.id)
			if intent < 0.07*who.keenness {
				e.purchase.add(who.id)
			}
		}
	}
	return e
}

// A bitset has SETBIT's layout.
type bitset []byte

func (b *bitset) add(id int) {
	for len(*b) <= id/8 {
		*b = append(*b, 0)
	}
	(*b)[id/8] |= 0x80 >> (id % 8)
}
