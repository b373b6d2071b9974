package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func (s Scan) readJSON(in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, headLen), maxRowLen)
	row := Row{Values: make([]string, len(s.Columns)), unit: "line"}
	fields := make([]jsonField, len(s.Columns))
	for lines.Scan() && lines.Err() == nil { // a read that fails leaves half a line
		row.number++
		line := lines.Text()
		if isBlank(line) {
			continue
		}
		row.Fault = s.pickJSON(line, fields, row.Values)
		if err := s.Visit(&row); err != nil {
			return err
		}
	}
	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = errLongRow
	}
	if err != nil {
		return fmt.Errorf("after %s: %w", row.Place(), err)
	}
	return nil
}

// A jsonField is the best match so far for a column's name.
type jsonField struct {
	value        gjson.Result
	exact, twice bool
}

// pickJSON leaves a missing field empty, because warehouses leave nulls out.
func (s Scan) pickJSON(line string, fields []jsonField, values []string) (err error) {
	object := gjson.Parse(line)
	if !object.IsObject() || !gjson.Valid(line) {
		return errors.New("it is not one whole JSON object")
	}
	clear(fields)
	for key, value := range object.ForEach {
		for i, name := range s.Columns {
			switch f, exact := &fields[i], key.Str == name; {
			case !strings.EqualFold(key.Str, name), f.exact && !exact:
			case f.value.Exists() && f.exact == exact:
				f.twice = true
			default:
				*f = jsonField{value: value, exact: exact}
			}
		}
	}
	for i, name := range s.Columns {
		value := fields[i].value
		if !value.Exists() && strings.Contains(name, ".") {
			value = object.Get(strings.ReplaceAll(gjson.Escape(name), `\.`, "."))
		}
		switch {
		case fields[i].twice:
			return fmt.Errorf("two fields are called %q", name)
		case value.Type == gjson.JSON:
			return fmt.Errorf("the field %q is an object or an array", name)
		case value.Type != gjson.Number:
			values[i] = value.String()
		case strings.ContainsAny(value.Raw, "eE"):
			values[i] = strconv.FormatFloat(value.Num, 'e', -1, 64)
		default:
			values[i] = value.Raw
		}
	}
	return nil
}
