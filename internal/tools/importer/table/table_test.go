package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// scan returns each row's values or its fault, and then any error.
func scan(file string, columns ...string) (rows []string) {
	err := Scan{Columns: columns, Progress: func(int) {}, Visit: func(row *Row) error {
		if row.Fault != nil {
			rows = append(rows, fmt.Sprint(row.Place(), ": ", row.Fault))
		} else {
			rows = append(rows, strings.Join(row.Values, "|"))
		}
		return nil
	}}.Read(strings.NewReader(file))
	if err != nil {
		rows = append(rows, "stop: "+err.Error())
	}
	return rows
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func parquetOf[T any](tb testing.TB, rows ...T) string {
	tb.Helper()
	var out bytes.Buffer
	require.NoError(tb, parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(3000)))
	return out.String()
}

type event struct {
	City string `parquet:"city,dict"`
	User int64  `parquet:"user"`
}

const (
	cleanCSV  = "user,note,city\n123456789012345678,x,Köln\n7,y,Oslo\n"
	cleanJSON = `{"user":123456789012345678,"city":"K\u00f6ln"}` + "\n" + `{"city":"Oslo","note":{"user":1},"user":"7"}` + "\n"
)

func TestEveryWayToSaveAFileGivesTheSameRows(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.NewReplacer(",", "\t", "\n", "\r\n").Replace(cleanCSV))
	require.NoError(t, err)
	for name, file := range map[string]string{
		"CSV":                    cleanCSV,
		"no last newline":        strings.TrimSpace(cleanCSV),
		"Excel's CSV UTF-8":      "\ufeff" + strings.ReplaceAll(cleanCSV, "\n", "\r\n"),
		"Excel's Unicode text":   utf16,
		"a European Excel":       "sep=;\r\nUser;Note;CITY\r\n123456789012345678;1,5;Köln\r\n;;\r\n7;\"a;\r\nb\";Oslo\r\n;;\r\n",
		"a title":                "Logins by \"user\", June\nuser,,\n\n,,\n" + cleanCSV,
		"PowerShell":             "#TYPE Event\r\n\"user\",\"city\"\r\n\"123456789012345678\",\"Köln\"\r\n\"7\",\"Oslo\"\r\n",
		"spaces":                 " user , city\n123456789012345678\u00a0, \"Köln\"\n \n 7 ,Oslo \n",
		"pipes":                  strings.ReplaceAll(cleanCSV, ",", "|"),
		"TSV with bare quotes":   "user\tnote\tcity\n123456789012345678\t{\"a\":1}\tKöln\n7\t5\" screen\tOslo\n",
		"two files joined":       "user,city\n123456789012345678,Köln\n\ufeffuser,city\n7,Oslo\n",
		"names that differ only": "USER,user,city\n1,123456789012345678,Köln\n2,7,Oslo\n",
		"JSON Lines":             cleanJSON,
		"JSON from Windows":      "\ufeff\r\n" + strings.NewReplacer("\n", "\r\n\r\n", "city", "CITY").Replace(cleanJSON),
		"Parquet":                parquetOf(t, event{"Köln", 123456789012345678}, event{"Oslo", 7}),
	} {
		for _, stored := range []string{file, gzipped(file), gzipped(file[:9]) + gzipped(file[9:])} {
			assert.Equal(t, []string{"123456789012345678|Köln", "7|Oslo"}, scan(stored, "user", "city"), name)
		}
	}
}

func TestAFaultIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{"Title\n\nuser,city\n1,\"a\nb\"\n\n2\n3,c", "1|a\nb / line 7: it has 1 field, and the header has 2 / 3|c"},
		{"user,city\n1,a,b\n2,a\"b\n3,c\n", `line 2: it has 3 fields, and the header has 2 / line 3: bare " in non-quoted-field / 3|c`},
		{"user,city\n1,a\n2,\"b\n3,c\n4,d\n", "1|a / stop: line 3: a quote is not closed"},
		{"user\tcity\n1\t\"b\n3\tc\n", "stop: line 2: a quote is not closed"},
		{"user,city\n1,\"" + strings.Repeat("x", maxRowLen+headLen), "stop: line 2: a row is longer than 16 MiB"},
		{"Title\nUser ID;city\n1;a\n", `stop: line 2: there is no column "user" among ["User ID" "city"]`},
		{"user,city,user\n1,a,2\n", `stop: line 1: two columns are called "user"`},
		{"user,city,note\r1,a,b\r", "stop: its lines end in a carriage return alone"},
		{"PK\x03\x04", "stop: it is a zip archive or a workbook"},
		{`[{"user":1,"city":"a"}]`, "stop: it is a JSON array"},
		{"{\"user\":1e17}\n\n{\"user\":1}{\"user\":2}\n{\"user\":[1]}\n{\"user\":1,\"user\":2}\n{\"user\":", "1e+17| / line 3: it is not one whole JSON object / " +
			`line 4: the field "user" is an object or an array / line 5: two fields are called "user" / line 6: it is not one whole`},
		{gzipped(cleanCSV)[:40], "stop: unexpected EOF"},
		{parquetOf(t, event{})[:100], "stop: the Parquet file is damaged or cut short"},
		{parquetOf(t, struct{ User, City []int64 }{}), `stop: the column "User" is a list`},
	} {
		got := strings.Join(scan(c.file, "user", "city"), " / ")
		assert.True(t, strings.HasPrefix(got, c.want), "%.80q gave %.300q", c.file, got)
	}
}

func TestALongStreamThatIsCutShortFails(t *testing.T) {
	for _, file := range []string{"user,city\n" + strings.Repeat("1,a\n", headLen), strings.Repeat(cleanJSON, headLen/40)} {
		stored := gzipped(file)
		rows := scan(stored[:len(stored)-30], "user", "city")
		assert.Regexp(t, "^stop: .*line [0-9]+: unexpected EOF", rows[len(rows)-1])
	}
}

func TestANestedFieldIsNamedByItsPath(t *testing.T) {
	assert.Equal(t, []string{"7|x"}, scan(`{"a":{"id":7},"b.c":"x"}`, "a.id", "b.c"))
	assert.Equal(t, []string{"7"}, scan(parquetOf(t, struct{ A struct{ ID int } }{struct{ ID int }{7}}), "a.id"))
}

func TestParquetValuesAreSpelledExactly(t *testing.T) {
	type row struct {
		Unsigned uint64
		UUID     [16]byte `parquet:",uuid"`
		Decimal  [16]byte `parquet:",decimal(0:38)"`
		Scaled   int64    `parquet:",decimal(3:18)"`
		Date     int32    `parquet:",date"`
		Instant  int64    `parquet:",timestamp(microsecond)"`
		Wall     int64    `parquet:",timestamp(millisecond:local)"`
		Spark    deprecated.Int96
		Exact    float64
		Rounded  float64
		Narrow   float32
		Null     *string
	}
	file := parquetOf(t, row{
		1<<64 - 1, [16]byte{0xab, 15: 1}, [16]byte{7: 1, 15: 1}, -42000, 20605, 1780329600_000000, -1,
		deprecated.Int96{1e9, 0, 2_440_589}, 1<<53 - 1, 1 << 53, 1 << 24, nil,
	})
	for column, want := range map[string]string{
		"unsigned": "18446744073709551615", "uuid": "ab000000-0000-0000-0000-000000000001", "decimal": "18446744073709551617", "scaled": "-42",
		"date": "2026-06-01", "instant": "2026-06-01T16:00:00Z", "wall": "1969-12-31T23:59:59", "spark": "1970-01-02T00:00:01Z",
		"exact": "9007199254740991", "rounded": "9.007199254740992e+15", "narrow": "1.6777216e+07", "null": "",
	} {
		assert.Equal(t, []string{want}, scan(file, column), column)
	}
}

func TestParquetColumnsStayInStepAcrossRowGroups(t *testing.T) {
	var events []event
	var want []string
	for n := range 7000 {
		events, want = append(events, event{fmt.Sprint("c", n%7), int64(n)}), append(want, fmt.Sprintf("%d|c%d|%[1]d", n, n%7))
	}
	assert.Equal(t, want, scan(parquetOf(t, events...), "user", "city", "user"))
}

// A reader that is given a byte at a time never has a whole line in its buffer, so encoding/csv does all the work.
func TestCuttingPlainLinesAgreesWithTheCSVPackage(t *testing.T) {
	readAll := func(in io.Reader, delimiter byte) (records []string) {
		for r := newRecordReader(in, delimiter); ; {
			record, err := r.read()
			if errors.Is(err, io.EOF) {
				return records
			}
			for i, field := range record.fields {
				record.fields[i] = strings.TrimSpace(field)
			}
			if strings.Join(record.fields, "") != "" || record.fault != nil {
				records = append(records, fmt.Sprintf("%d %q %v %v", record.line, record.fields, record.fault, err))
			}
		}
	}
	random, pieces := seeded.Rand(t), []string{"a", "é", " ", ",", ",", "\t", "\n", "\n", "\r\n", ",\"q,\n\"\"\"\n", "\n\"q\"\t", "x\"\n"}
	for range 200 {
		var text strings.Builder
		for range 60 {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		delimiter := delimiters[random.IntN(2)]
		want := readAll(iotest.OneByteReader(strings.NewReader(text.String())), delimiter)
		require.Equal(t, want, readAll(strings.NewReader(text.String()), delimiter), "%q", text.String())
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range []string{cleanCSV, cleanJSON, gzipped(cleanCSV), parquetOf(f, event{"Oslo", 7})} {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		last := 0
		_ = Scan{Columns: []string{"user", "city"}, Progress: func(int) {}, Visit: func(row *Row) error {
			require.Greater(t, row.number, last)
			last = row.number
			return nil
		}}.Read(strings.NewReader(file))
	})
}
