package format

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	// A registry takes the files under google/type as known, and does not serve them.
	_ "google.golang.org/genproto/googleapis/type/calendarperiod"
	_ "google.golang.org/genproto/googleapis/type/color"
	_ "google.golang.org/genproto/googleapis/type/date"
	_ "google.golang.org/genproto/googleapis/type/datetime"
	_ "google.golang.org/genproto/googleapis/type/dayofweek"
	_ "google.golang.org/genproto/googleapis/type/decimal"
	_ "google.golang.org/genproto/googleapis/type/expr"
	_ "google.golang.org/genproto/googleapis/type/fraction"
	_ "google.golang.org/genproto/googleapis/type/interval"
	_ "google.golang.org/genproto/googleapis/type/latlng"
	_ "google.golang.org/genproto/googleapis/type/localized_text"
	_ "google.golang.org/genproto/googleapis/type/money"
	_ "google.golang.org/genproto/googleapis/type/month"
	_ "google.golang.org/genproto/googleapis/type/phone_number"
	_ "google.golang.org/genproto/googleapis/type/postaladdress"
	_ "google.golang.org/genproto/googleapis/type/quaternion"
	_ "google.golang.org/genproto/googleapis/type/timeofday"
)

// confluentFiles declares what a record can hold of the files that a registry takes as known. meta.proto has only options.
var confluentFiles = map[string]string{
	"confluent/meta.proto":         `syntax = "proto3"; package confluent;`,
	"confluent/type/decimal.proto": `syntax = "proto3"; package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`,
	"confluent/type/variant.proto": `syntax = "proto3"; package confluent.type; message Variant { bytes metadata = 1; bytes value = 2; }`,
}

// rootFile is a name that no schema is likely to import.
const rootFile = "(schema)"

type protobufSchema struct {
	file protoreflect.FileDescriptor
	// impliedEntries says that the schema's text does not show the nested messages that stand for its maps' entries.
	impliedEntries bool
}

func compileProtobuf(text string, references []Source) (Schema, error) {
	sources := append([]Source{{rootFile, text}}, references...)
	// Google's own files come first, so that a message in one of them is known to have its usual fields.
	standard := protocompile.WithStandardImports(protocompile.CompositeResolver{})
	compiler := protocompile.Compiler{MaxParallelism: 1, Resolver: protocompile.ResolverFunc(func(path string) (found protocompile.SearchResult, err error) {
		if found, err := standard.FindFileByPath(path); err == nil {
			return found, nil
		}
		switch i := slices.IndexFunc(sources, func(s Source) bool { return s.Name == path }); {
		case i >= 0:
			found.Proto, err = parseProtobuf(path, sources[i].Text)
		case confluentFiles[path] != "":
			found.Proto, err = parseProtobuf(path, confluentFiles[path])
		case strings.HasPrefix(path, "google/type/"):
			found.Desc, err = protoregistry.GlobalFiles.FindFileByPath(path)
		default:
			err = errors.New("it imports " + path + ", which is not among its references")
		}
		return found, err
	})}
	linked, err := compiler.Compile(context.Background(), rootFile)
	if err != nil {
		return nil, err
	}
	// The compiler checks little of a file that it did not parse itself, and the runtime checks all that it relies on.
	checked, err := protodesc.NewFiles(&descriptorpb.FileDescriptorSet{File: withImports(nil, linked[0])})
	if err != nil {
		return nil, err
	}
	file, err := checked.FindFileByPath(rootFile)
	return protobufSchema{file, serialized(text) == nil && !strings.Contains(text, "map_entry")}, err
}

func withImports(files []*descriptorpb.FileDescriptorProto, file protoreflect.FileDescriptor) []*descriptorpb.FileDescriptorProto {
	if slices.ContainsFunc(files, func(f *descriptorpb.FileDescriptorProto) bool { return f.GetName() == file.Path() }) {
		return files
	}
	files = append(files, protodesc.ToFileDescriptorProto(file))
	for i := range file.Imports().Len() {
		files = withImports(files, file.Imports().Get(i).FileDescriptor)
	}
	return files
}

// serialized returns the descriptor that text has in base64, or nil. Some clients register that, and some registries return it.
func serialized(text string) *descriptorpb.FileDescriptorProto {
	var file descriptorpb.FileDescriptorProto
	if raw, err := base64.StdEncoding.DecodeString(text); err != nil || proto.Unmarshal(raw, &file) != nil {
		return nil
	}
	return &file
}

func parseProtobuf(path, text string) (*descriptorpb.FileDescriptorProto, error) {
	if file := serialized(text); file != nil {
		file.Name = &path
		giveJSONNames(file.GetMessageType())
		return file, nil
	}
	faults := reporter.NewHandler(nil)
	tree, err := parser.Parse(path, strings.NewReader(text), faults)
	if err != nil {
		return nil, err
	}
	// Validation would refuse the map entries that a registry writes out as messages.
	parsed, err := parser.ResultFromAST(tree, false, faults)
	if err != nil {
		return nil, err
	}
	file := parsed.FileDescriptorProto()
	simplifyOptions(file.ProtoReflect())
	return file, nil
}

// giveJSONNames fills in what some clients leave out. The compiler would take all the empty names for one.
func giveJSONNames(messages []*descriptorpb.DescriptorProto) {
	for _, message := range messages {
		for _, field := range message.GetField() {
			field.JsonName = field.Name
		}
		giveJSONNames(message.GetNestedType())
	}
}

// simplifyOptions drops custom options from a descriptor and all that it holds. They do not change
// how a record is written, and need files of their own. It also applies map_entry.
func simplifyOptions(descriptor protoreflect.Message) {
	descriptor.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case !field.IsList():
			simplifyOptions(value.Message())
		case field.Name() != "uninterpreted_option":
			for i := range value.List().Len() {
				simplifyOptions(value.List().Get(i).Message())
			}
		default:
			list, kept := value.List(), 0
			for i := range list.Len() {
				option, _ := list.Get(i).Message().Interface().(*descriptorpb.UninterpretedOption)
				if ofMessage, is := descriptor.Interface().(*descriptorpb.MessageOptions); is && option.GetName()[0].GetNamePart() == "map_entry" {
					ofMessage.MapEntry = new(option.GetIdentifierValue() == "true")
				} else if !slices.ContainsFunc(option.GetName(), (*descriptorpb.UninterpretedOption_NamePart).GetIsExtension) {
					list.Set(kept, list.Get(i))
					kept++
				}
			}
			list.Truncate(kept)
		}
		return true
	})
}
