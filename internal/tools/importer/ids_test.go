package importer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnIntactIDStaysAsItIs(t *testing.T) {
	for _, id := range []string{
		"0", "007", "-5", "123456789012345678", "100000000000000000000000", "12e45678", "1e5", "192.168.100.200", "1.10", "1.2.3", "+4915112345678",
		"123e4567-e89b-12d3-a456-426614174000", "ada@example.com", "用户 7", "Null", "1234567890.1780329600",
	} {
		got, err := new(idReader).read(id)
		require.NoError(t, err, id)
		assert.Equal(t, id, got)
	}
}

func TestAWholeFloatIsItsInteger(t *testing.T) {
	for text, want := range map[string]string{"42.0": "42", "-42,00": "-42", "123456789012345.0": "123456789012345"} {
		got, err := new(idReader).read(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
}

func TestADamagedIDIsRefusedUnlessIDsAreExact(t *testing.T) {
	for cause, texts := range map[string][]string{
		"has rounded":   {"1.23457E+17", "1,23457E+17", "1E+17", "1.2345678901234568e+17", "-1.23457e17", "123456789012345680.0"},
		"separators":    {"1,234", "1.000", "1.234.567", "1 234 567", "1\u202f234", "1'234", "1,234.00", "1.234.567.890.123"},
		"missing value": {`\N`, "NULL", "NaN", "#N/A"},
		"not UTF-8":     {"Ren\xe9", "Ren\ufffd", "ada\x00", "\ufeff42", "42\u200b"},
		"count of rows": {"(2 rows)", "(1 row)", "(2 rows affected)"},
		"formula":       {`="123456789012345678"`},
	} {
		for _, text := range texts {
			_, err := new(idReader).read(text)
			require.ErrorContains(t, err, cause, text)
			got, err := (&idReader{exact: true}).read(text)
			require.NoError(t, err)
			assert.Equal(t, text, got)
		}
	}
}

func TestLongIDsThatAllEndInZerosWereRounded(t *testing.T) {
	readAll := func(texts string) (err error) {
		var r idReader
		for text := range strings.FieldsSeq(texts) {
			if _, err = r.read(text); err != nil {
				break
			}
		}
		return err
	}
	require.ErrorIs(t, readAll("123456789012345000 42 123456789012399000"), errZeroed)
	require.NoError(t, readAll("123456789012345000 123456789012345000 123456789012345000"), "one user proves nothing")
	require.NoError(t, readAll("123456789012345678 123456789012345000 123456789012399000"))
	require.NoError(t, readAll("100000000000000000 100000000000001000 100000000000000001"), "ids that count up from a round number")
}

func TestAnOffsetIsANumberOf32Bits(t *testing.T) {
	for id, want := range map[string]string{"0": "0", "000": "0", "0070": "70", "4294967295": "4294967295", "4294967296": "", "-1": "", "+1": "", "ada": ""} {
		got, _, err := offsetOf(id, 0)
		assert.Equal(t, want, got)
		assert.Equal(t, want == "", err != nil, id)
	}
}
