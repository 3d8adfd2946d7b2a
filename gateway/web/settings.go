package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const adminPath = "/c/{community}/admin"

func (s *site) settingsRoutes() {
	settings := needs("admin", func(v *visit) error { return render(v, "settings", "Settings", struct{}{}) })
	s.pageWithForm(adminPath, settings, rpcAction(s.communities.UpdateCommunity, "The settings are saved.", adminPath))
	s.form(adminPath+"/delete", settings, func(v *visit) (outcome, error) {
		if !strings.EqualFold(strings.TrimSpace(v.r.PostForm.Get("confirm")), v.slug()) {
			return outcome{}, apierr.Invalid("confirm", "must be %q", v.slug())
		}
		return rpcAction(s.communities.DeleteCommunity, "The community is deleted.", "/")(v)
	})
	s.mux.Handle("POST "+adminPath+"/export", s.handle(func(v *visit) error {
		if err := s.export(v); err != nil {
			v.refuse(err)
			return v.show(settings)
		}
		return nil
	}))
}

// export waits for the first chunk before it sends headers, so that an early error can still be shown as a page.
func (s *site) export(v *visit) error {
	stream, err := s.transfer.Export(v.ctx, &communityv1.ExportRequest{Community: v.slug()})
	if err != nil {
		return err
	}
	chunk, err := stream.Recv()
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s-%s.jsonl", strings.ToLower(strings.TrimSpace(v.slug())), time.Now().Format(time.DateOnly))
	v.w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", name))
	v.w.Header().Set("Content-Type", chunk.GetContentType())
	for err == nil {
		_, err = v.w.Write(chunk.GetData())
		if err == nil {
			chunk, err = stream.Recv()
		}
	}
	if !errors.Is(err, io.EOF) {
		_ = httpserve.Report(v.ctx, s.Log, err)
		panic(http.ErrAbortHandler) // The browser then shows that the download failed.
	}
	return nil
}
