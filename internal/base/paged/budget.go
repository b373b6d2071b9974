package paged

// Ask asks each budget that is not nil for so many bytes, and returns the first refusal.
func Ask[Budget ~func(bytes int) error](budgets []Budget, bytes int) error {
	for _, budget := range budgets {
		if budget == nil {
			continue
		}
		if err := budget(bytes); err != nil {
			return err
		}
	}
	return nil
}
