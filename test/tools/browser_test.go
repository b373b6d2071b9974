//go:build clients

package tools

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A browser is a tab of headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b browser, script string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(script, args...)))
	require.NoError(b.t, err)
	return value
}

func (b browser) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, `document.querySelector(%q).innerText`, selector)
}

// await waits until the report has a text.
func (b browser) await(text string) {
	b.t.Helper()
	b.do(chromedp.Poll[chromedp.Void](fmt.Sprintf(`document.querySelector("main:not([aria-busy])")?.innerText.includes(%q)`, text)))
}

// choose sets a control, and waits for a text of the new view.
func (b browser) choose(name, value, text string) {
	b.t.Helper()
	evaluate[bool](b, `{ const c = document.forms[0].elements[%q]; c.value = %q; c.dispatchEvent(new Event("change", {bubbles: true})) }`, name, value)
	b.await(text)
}

// hover points at the end of a chart, and returns the tip that appears.
func (b browser) hover(section string) string {
	b.t.Helper()
	at := evaluate[[]float64](b, `{
		const plot = document.querySelector("%s .plot");
		plot.scrollIntoView({block: "center"});
		const box = plot.lastElementChild.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2] }`, section)
	b.do(chromedp.MouseEvent(chromedp.MouseMoved, at[0], at[1]))
	return evaluate[string](b, `getComputedStyle(document.querySelector(".tip:hover"), "::after").content`)
}

// screenshot saves the page in the directory that BITLOOM_SCREENSHOTS names, if it names one.
func (b browser) screenshot(name string) {
	b.t.Helper()
	if dir := os.Getenv("BITLOOM_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644))
	}
}

func TestChromiumDrivesTheDashboard(t *testing.T) {
	d := newDesk(t)
	site, tab := d.dashboard(d.demo()["dashboard"]...), newBrowser(t)
	count := func(keys ...string) string {
		n, err := d.must(append([]string{"BM.COUNT", "AND"}, keys...)...).Int()
		require.NoError(t, err)
		return message.NewPrinter(language.English).Sprint(n)
	}
	const lastDay, pro = "bitloom-demo:login:20260630", "bitloom-demo:plan:pro"

	t.Run("the controls change the view, which the URL holds", func(t *testing.T) {
		b := browser{t, tab.ctx}
		b.do(chromedp.Navigate(site))
		b.await("Apr 2 – Jun 30, 2026")
		assert.Contains(t, b.hover("#actives"), "Daily: "+count(lastDay))
		b.choose("filter", pro, "only users in "+pro)
		assert.Contains(t, b.hover("#actives"), "Daily: "+count(lastDay, pro))
		b.choose("split", "bitloom-demo:platform:*", "Actives by segment")
		assert.Contains(t, b.hover("#split"), "ios: "+count(lastDay, pro, "bitloom-demo:platform:ios"))
		b.choose("range", "365", "No data for 3 days")
		assert.Equal(t, "2025-07-01", evaluate[string](b, `document.forms[0].elements.from.value`))
		b.choose("by", "month", "Monthly actives")
		b.choose("from", "2026-03-01", "Mar 1 – Jun 30, 2026")

		view, address := b.text("main"), evaluate[string](b, `location.href`)
		assert.Contains(t, address, "from=2026-03-01&to=2026-06-30&by=month")
		_, download := fetch(t, evaluate[string](b, `document.querySelector("#download").href`), nil)
		assert.Equal(t, "\ufeff"+d.succeeds("report", "--keys", "bitloom-demo:login:%Y%m%d", "--from", "2026-03-01", "--by", "month",
			"--filter", pro, "--split", "bitloom-demo:platform:*", "--cohorts", "first-seen", "--format", "csv",
			"--funnel", "bitloom-demo:signup:%Y%m%d,bitloom-demo:cart:%Y%m%d,bitloom-demo:purchase:%Y%m%d"), download)

		evaluate[chromedp.Void](b, `history.back()`)
		b.await("Jul 1, 2025 – Jun 30, 2026")
		assert.Equal(t, "365", evaluate[string](b, `document.forms[0].elements.range.value`))
		b.do(chromedp.Navigate(address))
		assert.Equal(t, view, b.text("main"))
		assert.Equal(t, []string{site + "controls.js"}, evaluate[[]string](b, `performance.getEntriesByType("resource").map(r => r.name).filter(name => !name.endsWith("/favicon.ico"))`))
		b.choose("to", "2026-01-01", "This view cannot be shown")
	})

	t.Run("any range fits a desktop and a phone", func(t *testing.T) {
		b := browser{t, tab.ctx}
		for name, query := range map[string]string{
			"week": "from=2026-02-07&to=2026-02-13", "year": "range=365&by=day", "years": "range=all&split=bitloom-demo:plan:*",
		} {
			b.do(chromedp.Navigate(site + "?" + query))
			for _, width := range []int64{1280, 360} {
				b.do(chromedp.EmulateViewport(width, 900))
				assert.LessOrEqual(t, evaluate[int64](b, `document.documentElement.scrollWidth`), width, name)
				assert.Less(t, evaluate[int](b, `Math.max(...[...document.querySelectorAll("section")].map(s => s.offsetHeight))`), 750, name)
				assert.Empty(t, evaluate[[]string](b, `[...document.querySelectorAll(".ticks")].flatMap(axis =>
					[...axis.children].filter(tick => tick.offsetWidth > 0).filter((tick, at, shown) =>
						at > 0 && tick.getBoundingClientRect().left < shown[at - 1].getBoundingClientRect().right).map(tick => tick.innerText))`),
					"labels overlap in %s at %d", name, width)
				b.screenshot(fmt.Sprint(name, "-", width))
			}
		}
	})

	t.Run("names stay text, and an open page follows the server", func(t *testing.T) {
		b := browser{t, tab.ctx}
		const name = `"></option></title><img src=x onerror=alert(1)>&amp;`
		d.activity(name, "1 2")
		d.must("BM.ADD", "group:"+name, "1", "3")
		hostile, err := url.Parse(d.dashboard("--keys", name+":%Y%m%d", "--title", name, "--segments", "group:*", "--password", "sesame"))
		require.NoError(t, err)
		hostile.User = url.UserPassword("anyone", "sesame")
		b.do(chromedp.Navigate(hostile.String()))
		b.choose("filter", "group:"+name, "only users in group:"+name)
		b.choose("split", "group:*", "Actives by segment")
		assert.Equal(t, []string{name, name, name}, []string{evaluate[string](b, `document.title`), b.text("h1"), strings.TrimSpace(b.text("#segments tbody th"))})
		assert.Zero(t, evaluate[int](b, `document.images.length`))

		d.activity(name, "", "3")
		b.do(chromedp.MouseEvent(chromedp.MouseMoved, 0, 0))
		evaluate[chromedp.Void](b, `refresh()`)
		b.await("Jun 1 – Jun 2, 2026")
	})
}
