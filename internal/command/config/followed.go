package config

import (
	"context"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/onceward/onceward/handlers/webhook"
)

// Followed is text in which each ${file:PATH} is read again for every use.
type Followed struct {
	files []followedFile
	// rest comes after the last file.
	rest string
}

type followedFile struct{ textBefore, path string }

func (f *Followed) fromNode(node *yaml.Node, name string) (err error) {
	if node.Kind != yaml.ScalarNode {
		return errorAt(node, "%s must be a single value", name)
	}
	if node.Tag == "!!null" {
		return nil
	}
	from := 0
	for _, at := range variable.FindAllStringIndex(node.Value, -1) {
		path, isFile := strings.CutPrefix(node.Value[at[0]:at[1]-1], "${file:")
		// ${file:-x} is a variable. A pipe can be read only once, and expand reports a file that is missing.
		if !isFile || strings.HasPrefix(path, "-") || !isRegular(path) {
			continue
		}
		before, err := expand(&yaml.Node{Value: node.Value[from:at[0]], Line: node.Line})
		if err != nil {
			return err
		}
		f.files, from = append(f.files, followedFile{before, path}), at[1]
	}
	f.rest, err = expand(&yaml.Node{Value: node.Value[from:], Line: node.Line})
	return err
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (f Followed) source() webhook.Source {
	var parts []webhook.Source
	for _, file := range f.files {
		parts = append(parts, webhook.Fixed(file.textBefore), webhook.File(file.path))
	}
	return func(ctx context.Context) (string, error) {
		var whole strings.Builder
		for _, part := range parts {
			value, err := part(ctx)
			if err != nil {
				return "", err
			}
			whole.WriteString(value)
		}
		return whole.String() + f.rest, nil
	}
}
