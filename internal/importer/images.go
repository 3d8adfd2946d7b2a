package importer

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// Images is what reports call them.
const Images = "images"

// IsImage reports whether a file's name is that of a kind of image which Hamlet stores.
func IsImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(name)))
}

// ImageID gives the same UUID for the same image, or for the same name of one.
func ImageID(identity []byte) string { return uuid.NewSHA1(uuid.NameSpaceURL, identity).String() }

// ReadImage takes the results of opening a file, and closes it.
func ReadImage(file io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxImageBytes+1))
	if len(data) > maxImageBytes {
		return nil, fmt.Errorf("is larger than %d MiB", maxImageBytes>>20)
	}
	return data, err
}

// Image is the item for one image of a post or an article, which must come first.
func Image(of Item, id string, data []byte, problem error) Item {
	image := &communityv1.AttachmentRecord{Uuid: id, Data: data}
	recordID := of.Record.GetId()
	if of.Record.GetArticle() != nil {
		image.ArticleId = recordID
	} else {
		image.PostId = recordID
	}
	return Item{
		Noun: Images, Label: "one of " + of.Label, Optional: true, Problem: problem,
		Record: &communityv1.Record{Id: Digest(recordID) + "/" + id, Kind: &communityv1.Record_Attachment{Attachment: image}},
	}
}
