package stackexchange

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// table is one file of a dump: a root element that holds a <row> for each thing.
type table struct {
	root string
	path string // empty if the dump lacks the file
	size int64
}

// find looks for the table's file in a folder, in any letter case.
func (t *table) find(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !strings.EqualFold(entry.Name(), t.root+".xml") {
			continue
		}
		if t.path != "" {
			return fmt.Errorf("%s has both %s and %s: keep one", folder, filepath.Base(t.path), entry.Name())
		}
		t.path = filepath.Join(folder, entry.Name())
		info, err := os.Stat(t.path)
		if err != nil {
			return err
		}
		t.size = info.Size()
	}
	return nil
}

// rows yields each row, damaged ones too, and ends with an error if the file is truncated.
func (t table) rows(progress io.Writer) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		if t.path == "" {
			return
		}
		file, err := os.Open(t.path)
		if err != nil {
			yield(row{}, err)
			return
		}
		defer file.Close()
		if err := t.scan(newScanner(io.TeeReader(file, progress)), func(r row) bool { return yield(r, nil) }); err != nil {
			yield(row{}, fmt.Errorf("%s: %w", t.path, err))
		}
	}
}

func (t table) scan(s *scanner, yield func(row) bool) error {
	var opened, closed bool
	for {
		line := s.line
		token, err := s.next()
		damage, damaged := errors.AsType[damage](err)
		switch {
		case errors.Is(err, io.EOF) && closed:
			return nil
		case errors.Is(err, io.EOF) && opened:
			return fmt.Errorf("the file is cut short: it ends on line %d, before </%s>", s.line, t.root)
		case errors.Is(err, io.EOF), damaged && !opened:
			return fmt.Errorf("line %d: expected the XML of an unpacked dump, which starts with <%s>", s.line, t.root)
		case damaged:
			if !yield(row{line: line, damage: damage}) {
				return nil
			}
			s.skipTo("<row", "</"+t.root)
		case err != nil:
			return fmt.Errorf("line %d: %w", line, err)
		}

		switch element := token.(type) {
		case xml.StartElement:
			if !opened && element.Name.Local != t.root {
				return fmt.Errorf("line %d: expected <%s>, and found <%.40s>", line, t.root, element.Name.Local)
			}
			opened = true
			closed = false
			if element.Name.Local == "row" && !yield(row{line: line, attributes: element.Attr}) {
				return nil
			}
		case xml.EndElement:
			closed = element.Name.Local == t.root
		}
	}
}
