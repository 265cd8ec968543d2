package config

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Place is where a setting is written. Its zero value is nowhere.
type Place struct {
	Line int
	node *yaml.Node
}

// At returns the place of a field inside this one. For a field that is not written, the line is that of its nearest section.
func (p Place) At(path ...string) Place {
	for _, name := range path {
		inner := Place{Line: p.Line}
		for key, value := range pairs(p.node, 0) {
			if key.Value == name {
				inner = Place{key.Line, value}
				break
			}
		}
		p = inner
	}
	return p
}

// Item returns the place of an item of this list, or this place if it is a lone value.
func (p Place) Item(i int) Place {
	if list := resolved(p.node); list != nil && list.Kind == yaml.SequenceNode && i >= 0 && i < len(list.Content) {
		return Place{list.Content[i].Line, list.Content[i]}
	}
	return p
}

// Variables returns the pairs of a value that this setting takes from the environment or a file, and the reference to it.
func (p Place) Variables() (found [][2]string) {
	if p.node == nil {
		return nil
	}
	for _, reference := range variable.FindAllString(resolved(p.node).Value, -1) {
		if value, err := expand(&yaml.Node{Value: reference}); err == nil && value != "" {
			found = append(found, [2]string{value, reference})
		}
	}
	return found
}

func resolved(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// pairs yields a mapping's own fields, and then those that it merges and does not have. A merge of
// anything but mappings is yielded as it is, for the decoder to refuse.
func pairs(node *yaml.Node, depth int) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		node := resolved(node)
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		var merged []*yaml.Node
		given := map[string]bool{}
		for pair := range slices.Chunk(node.Content, 2) {
			key, others := pair[0], pair[1:]
			if pair[1].Kind == yaml.SequenceNode {
				others = pair[1].Content
			}
			if key.Tag == "!!merge" && depth < maxMerges && !slices.ContainsFunc(others, func(n *yaml.Node) bool { return resolved(n).Kind != yaml.MappingNode }) {
				merged = append(merged, others...)
				continue
			}
			given[key.Value] = true
			if !yield(key, pair[1]) {
				return
			}
		}
		for _, other := range merged {
			for key, value := range pairs(other, depth+1) {
				if !given[key.Value] && !yield(key, value) {
					return
				}
				given[key.Value] = true
			}
		}
	}
}

// LastLine is where the setting's last value begins.
func (p Place) LastLine() int {
	node := p.node
	if node == nil {
		return p.Line
	}
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return node.Line
}
