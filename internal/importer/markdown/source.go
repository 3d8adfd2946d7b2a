package markdown

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// identity identifies a folder. Every checkout of it has the same identity if it has a git remote.
type identity struct {
	// place is the repository, or else the machine and the folder's path on it.
	place string
	// prefix is the folder's path in its repository, such as "docs/".
	prefix string
	// filesURL is where the repository's files are on the web, if that is known.
	filesURL string
}

// remoteAddress finds the host and the path, whichever protocol, user and port a clone was made with.
var remoteAddress = regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^/]*@)?([^/:]*)(?::\d+/|[:/])/*(.*?)(?:\.git)?/*$`)

func identifyFolder(ctx context.Context, dir string) (identity, error) {
	git := func(args ...string) string {
		command := exec.CommandContext(ctx, "git", args...)
		command.Dir = dir
		output, _ := command.Output() // Without git or a repository, the folder is known by its path.
		return strings.TrimSpace(string(output))
	}
	prefix := norm.NFC.String(git("rev-parse", "--show-prefix"))
	if remote := git("config", "--local", "--get", "remote.origin.url"); remote != "" {
		place := remoteAddress.ReplaceAllString(strings.ToLower(remote), "$1/$2")
		return identity{place: place, prefix: prefix, filesURL: filesURL(place)}, nil
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return identity{}, err
	}
	absolute, err = filepath.EvalSymlinks(absolute)
	if err != nil {
		return identity{}, err
	}
	machine, err := os.Hostname()
	if err != nil {
		return identity{}, err
	}
	return identity{place: machine + ":" + absolute, prefix: prefix}, nil
}

func filesURL(repository string) string {
	switch host, _, _ := strings.Cut(repository, "/"); {
	case strings.Contains(host, "github"), strings.Contains(host, "gitlab"):
		return "https://" + repository + "/blob/HEAD/"
	case host == "bitbucket.org":
		return "https://" + repository + "/src/HEAD/"
	default:
		return ""
	}
}

func (f *Folder) source() string {
	return cmp.Or(f.options.Source, "markdown-"+importer.Digest(f.identity.place, f.identity.prefix))
}

// rejectLikelyCopy rejects a new folder if most of its files have the paths and titles of another source's
// articles. Only the user knows whether it is the same folder moved, or a sibling such as v2.
func (f *Folder) rejectLikelyCopy(articles []*communityv1.ImportedArticle) error {
	alike := map[string]int{}
	for _, article := range articles {
		file, present := f.byID[article.GetRecordId()]
		if !present {
			continue
		}
		if page, err := f.readPage(file, io.Discard); err != nil || page.title != article.GetTitle() {
			continue
		}
		alike[article.GetSource()]++
		if alike[article.GetSource()] > (len(f.byID)-len(f.drafts))/2 {
			return fmt.Errorf("%s looks like the folder that was imported as %[2]s: "+
				"pass --source %[2]s to update those articles, or --source %s to add these beside them",
				f.dir, article.GetSource(), f.source())
		}
	}
	return nil
}
