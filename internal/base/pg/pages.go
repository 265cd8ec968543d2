package pg

import (
	"iter"
	"slices"
)

// PageSize is how many rows a list reads at a time.
const PageSize = 1000

// Pages streams what fetch returns, passing it the last item of the page before.
func Pages[T any](fetch func(after T) ([]T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var last T
		for {
			page, err := fetch(last)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, last = range page {
				if !yield(last, nil) {
					return
				}
			}
			if len(page) < PageSize {
				return
			}
		}
	}
}

// Expand streams what each of the items expands to, up to the first error.
func Expand[From, To any](items iter.Seq2[From, error], expand func(From) ([]To, error)) iter.Seq2[To, error] {
	return func(yield func(To, error) bool) {
		for item, err := range items {
			var parts []To
			if err == nil {
				parts, err = expand(item)
			}
			if err != nil {
				var none To
				yield(none, err)
				return
			}
			for _, part := range parts {
				if !yield(part, nil) {
					return
				}
			}
		}
	}
}

// Merge streams the items of some sorted streams in their order, up to the first error.
func Merge[T any](streams []iter.Seq2[T, error], compare func(a, b T) int) iter.Seq2[T, error] {
	if len(streams) == 1 {
		return streams[0]
	}
	type head struct {
		item T
		next func() (T, error, bool)
	}
	return func(yield func(T, error) bool) {
		var heads []head
		advance := func(next func() (T, error, bool)) bool {
			item, err, more := next()
			if err != nil {
				yield(item, err)
			} else if more {
				at, _ := slices.BinarySearchFunc(heads, item, func(h head, item T) int { return compare(h.item, item) })
				heads = slices.Insert(heads, at, head{item, next})
			}
			return err == nil
		}
		for _, stream := range streams {
			next, stop := iter.Pull2(stream)
			defer stop()
			if !advance(next) {
				return
			}
		}
		for len(heads) > 0 {
			first := heads[0]
			heads = slices.Delete(heads, 0, 1)
			if !yield(first.item, nil) || !advance(first.next) {
				return
			}
		}
	}
}
