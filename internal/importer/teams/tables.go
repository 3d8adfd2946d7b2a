package teams

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	postsFile    = "posts.json"
	commentsFile = "comments.json"
	// Far more than the longest post that could be imported, in markdown and in HTML.
	maxItemBytes = 4 << 20
)

// id is 0 if there is none. A spreadsheet or a script may have put it in quotes.
type id int64

func (i *id) UnmarshalJSON(written []byte) error {
	text := strings.Trim(string(written), `" `)
	if text == "null" || text == "" {
		return nil
	}
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return fmt.Errorf("the id %.20q is no whole number", text)
	}
	*i = id(max(number, 0))
	return nil
}

func (i id) String() string { return strconv.FormatInt(int64(i), 10) }

// These have the names of the export's fields, which are matched in any letter case.
type (
	post struct {
		ID, ParentID, AcceptedAnswerID, OwnerUserID id
		PostType, PostState, Title, Tags            string
		BodyMarkdown, Body, OwnerDisplayName        string
		CreationDate, LastEditDate, DeletionDate    string
		Score                                       int32
	}
	comment struct {
		ID, PostID, UserID                                id
		Text, UserDisplayName, CreationDate, DeletionDate string
	}
	user struct {
		ID, AccountID         id
		RealName, DisplayName string
	}
	account struct {
		AccountID     id
		VerifiedEmail string
	}
)

func (p post) kind() string { return strings.ToLower(strings.TrimSpace(p.PostType)) }

func (p post) isPublished() bool {
	state := strings.TrimSpace(p.PostState)
	return p.DeletionDate == "" && (state == "" || strings.EqualFold(state, "Published"))
}

// each visits the items of a JSON array, with their places. An item that cannot be read comes with the reason.
func each[Item post | comment | user | account](e *Export, table string, progress io.Writer, visit func(Item, string, error) error) error {
	if e.tables[table] == "" {
		return nil
	}
	file, err := e.files.Open(e.tables[table])
	if err != nil {
		return err
	}
	defer file.Close()
	limited := &io.LimitedReader{R: transform.NewReader(io.TeeReader(file, progress), unicode.BOMOverride(transform.Nop)), N: maxItemBytes}
	decoder := json.NewDecoder(limited)
	if start, err := decoder.Token(); err != nil || start != json.Delim('[') {
		return fmt.Errorf("%s is not a JSON array", table)
	}
	number := 1
	for ; decoder.More(); number++ {
		var written json.RawMessage
		if err = decoder.Decode(&written); err != nil {
			break
		}
		limited.N = maxItemBytes
		var item Item
		problem := json.NewDecoder(bytes.NewReader(written)).Decode(&item)
		if !utf8.Valid(written) {
			problem = errors.New("is not in UTF-8: save the file as that")
		}
		if err := visit(item, fmt.Sprintf("item %d of %s", number, table), problem); err != nil {
			return err
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	switch {
	case err != nil && limited.N == 0:
		return fmt.Errorf("item %d of %s is longer than %d MiB", number, table, maxItemBytes>>20)
	case err != nil:
		return fmt.Errorf("%s is damaged or cut short at item %d, after byte %d: %w", table, number, decoder.InputOffset(), err)
	}
	return nil
}
