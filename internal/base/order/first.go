package order

import (
	"math/bits"
	"slices"
)

// First moves the n least items to the front, in order. It is Bentley and McIlroy's quicksort, which leaves
// ties where Redis's partial sort does. Should its pivots keep failing, the library finishes the job.
func First[T any](items []T, n int, compare func(a, b *T) int) {
	first(items, n, compare, 4*bits.Len(uint(len(items))))
}

func first[T any](items []T, n int, compare func(a, b *T) int, depth int) {
	const fewest = 7
	switch {
	case n <= 0:
	case len(items) < fewest:
		for end := range items {
			for i := end; i > 0 && compare(&items[i-1], &items[i]) > 0; i-- {
				items[i-1], items[i] = items[i], items[i-1]
			}
		}
	case depth == 0:
		slices.SortStableFunc(items, func(a, b T) int { return compare(&a, &b) })
	default:
		less, notGreater := partition(items, pivotOf(items, compare), compare)
		first(items[:less], n, compare, depth-1)
		first(items[notGreater:], n-notGreater, compare, depth-1)
	}
}

// pivotOf returns the index of the middle item, of a median of three, or of a median of three such medians.
func pivotOf[T any](items []T, compare func(a, b *T) int) int {
	median := func(a, b, c int) int {
		ab, bc := compare(&items[a], &items[b]), compare(&items[b], &items[c])
		switch {
		case ab < 0 && bc < 0, ab >= 0 && bc > 0:
			return b
		case (ab < 0) == (compare(&items[a], &items[c]) < 0):
			return c
		}
		return a
	}
	middle, last, step := len(items)/2, len(items)-1, len(items)/8
	switch {
	case len(items) > 40:
		return median(median(0, step, 2*step), median(middle-step, middle, middle+step), median(last-2*step, last-step, last))
	case len(items) > 7:
		return median(0, middle, last)
	}
	return middle
}

// partition puts the items that are less than the pivot first, and those that are greater last.
// Equal ones gather at both ends on the way, and then change places with those in the middle.
func partition[T any](items []T, pivot int, compare func(a, b *T) int) (less, notGreater int) {
	swap := func(i, j int) { items[i], items[j] = items[j], items[i] }
	swap(0, pivot)
	lessFrom, low, high, greaterTo := 1, 1, len(items), len(items)
	for {
		for ; low < high; low++ {
			if sign := compare(&items[low], &items[0]); sign > 0 {
				break
			} else if sign == 0 {
				swap(lessFrom, low)
				lessFrom++
			}
		}
		for ; low < high; high-- {
			if sign := compare(&items[high-1], &items[0]); sign < 0 {
				break
			} else if sign == 0 {
				greaterTo--
				swap(high-1, greaterTo)
			}
		}
		if low >= high {
			break
		}
		swap(low, high-1)
		low, high = low+1, high-1
	}
	less, greater := low-lessFrom, greaterTo-high
	for i, n := 0, min(lessFrom, less); i < n; i++ {
		swap(i, low-n+i)
	}
	for i, n := 0, min(len(items)-greaterTo, greater); i < n; i++ {
		swap(low+i, len(items)-n+i)
	}
	return less, len(items) - greater
}
