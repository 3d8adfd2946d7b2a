// Package export downloads a community's export, and reads one for the importer, a line at a time.
package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// Every version up to this one stays readable.
const newestVersion = 1

const notRestored = `Not restored: accounts, memberships, the members of groups, agents, keys, and the settings
visibility, network and auto_join. Authors are names with no sign-in. A restricted category
is for moderators alone until you add people to its groups.`

// File is an [importer.Source] that can be read once.
type File struct {
	name  string
	size  int64
	lines *lines
	start *communityv1.ExportStart
}

// Open reads an export's first line. The file may be a pipe.
func Open(file *os.File) (*File, error) {
	f := &File{name: file.Name(), size: -1, lines: newLines(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		f.size = info.Size()
	}
	if err := f.readStart(); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return f, nil
}

func (f *File) readStart() error {
	if !f.lines.next() {
		return cmp.Or(f.lines.failure(), errors.New("the file is empty"))
	}
	start := &communityv1.ExportStart{}
	err := protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(f.lines.Bytes(), start)
	switch {
	case err != nil:
		return fmt.Errorf("line %d: expected the uncompressed JSON Lines of a Hamlet export: %w", f.lines.number, err)
	case start.GetFormat() != "hamlet-export":
		return fmt.Errorf(`line %d: expected the first line of a Hamlet export, which has "format":"hamlet-export"`, f.lines.number)
	case start.GetVersion() > newestVersion:
		return fmt.Errorf("the export has version %d, and this Hamlet reads up to %d: upgrade it", start.GetVersion(), newestVersion)
	case start.GetVersion() < 1 || start.GetCommunity().GetId() == "":
		return fmt.Errorf("line %d lacks the export's version or its community's id", f.lines.number)
	}
	f.start = start
	return nil
}

func (f *File) Describe() importer.Description {
	community := f.start.GetCommunity()
	return importer.Description{Name: "hamlet-" + community.GetId(), Nouns: nouns, Size: f.size, Footnote: notRestored, Origin: community}
}

func (f *File) Read(progress io.Writer, emit func(importer.Item) error) error {
	var records int32
	var defaults defaultCategories
	for f.lines.next() {
		_, _ = progress.Write(f.lines.Bytes())
		label := fmt.Sprintf("line %d", f.lines.number)
		// An unknown field is an error, because it might restrict who may see the record.
		record := &communityv1.Record{}
		item := importer.Item{Noun: otherLines, Label: label, Problem: protojson.Unmarshal(f.lines.Bytes(), record)}
		if item.Problem == nil {
			item = itemOf(record, label, f.start.GetExportedAt())
			records++
		} else if end := parseEnd(f.lines.Bytes()); end != nil {
			if err := defaults.removeAbsent(emit); err != nil {
				return err
			}
			return f.checkEnd(records, end)
		}
		if err := defaults.watch(item.Record, emit); err != nil {
			return err
		}
		if err := emit(item); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s: %w", f.name, cmp.Or(f.lines.failure(),
		fmt.Errorf("the export is cut short: it ends on line %d, before its last line", f.lines.number)))
}

func (f *File) checkEnd(records int32, end *communityv1.ExportEnd) error {
	switch {
	case records != end.GetRecords():
		return fmt.Errorf("%s: line %d says that %d records were exported, and %d could be read",
			f.name, f.lines.number, end.GetRecords(), records)
	case f.lines.next():
		return fmt.Errorf("%s: line %d follows the export's last line, and was not imported", f.name, f.lines.number)
	}
	return f.lines.failure()
}
