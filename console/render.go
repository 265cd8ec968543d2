package console

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"
	"sync"
)

var (
	//go:embed templates
	templateFiles embed.FS
	// The style sheet is part of each page, so nothing at all is served before admission but the refusal.
	//go:embed style.css
	style string
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
		"show":  show, "brief": brief, "number": number, "size": size, "span": span, "ago": ago, "moment": moment,
		"link": link, "entryLink": entryLink, "reviewLink": reviewLink, "tone": tone,
		"groupLink": groupLink, "groupChoices": groupChoices, "reviews": reviews, "sentence": sentence,
	}).ParseFS(templateFiles, "templates/*.html"))
})

var contentPolicy = sync.OnceValue(func() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) +
		"'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
})

func protect(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy())
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}

// view is a page's data, which embeds its frame.
type view interface{ framed() *frame }

// frame is what every page has.
type frame struct {
	template string
	status   int
	// Section is the part of the navigation that the page belongs to, and Query what was searched for.
	Title, Section, Query string
	// Notice says what was done, and Problem why something was not.
	Notice, Problem string
	// Draft is the form that was not done, unless the page's own form holds what was typed.
	Draft      *draft
	holdsTyped bool
	// FormID goes with each of the page's forms.
	FormID string

	// Root leads back to the console from a path that is deeper than any of its own.
	Root, Operator       string
	ReadOnly, CanSignOut bool
}

func (f *frame) framed() *frame { return f }

func (c *console) render(v *visit, shown view) {
	f := shown.framed()
	f.Root = "./" + strings.Repeat("../", strings.Count(v.page, "/"))
	f.Operator, f.ReadOnly, f.CanSignOut = v.operator, c.cfg.ReadOnly, v.token != ""
	f.FormID = rand.Text()
	if v.operator != "" {
		// An earlier form's notice must not stand beside the answer to this one.
		notice := v.takeNotice()
		if v.Method != http.MethodPost {
			f.Notice = notice
		}
	}
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, f.template+".html", shown); err != nil {
		c.cfg.Logger.ErrorContext(v.Context(), "a page of the console could not be drawn", "page", f.template, "error", err)
		http.Error(v.w, "The page could not be drawn; the log says why.", http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(f.status, http.StatusOK))
	_, _ = page.WriteTo(v.w)
}
