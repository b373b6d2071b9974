package table

import (
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const (
	secondsPerDay = 24 * 60 * 60
	maxScale      = 76 // the most decimal places that any warehouse has
)

// A speller appends a Parquet value as a CSV export would have it.
type speller func(dst []byte, v parquet.Value) []byte

func spellerOf(t parquet.Type) speller {
	if logical := t.LogicalType(); logical != nil {
		switch l := logical.Value.(type) {
		case *format.UUIDType:
			return func(dst []byte, v parquet.Value) []byte { return append(dst, uuid.UUID(v.ByteArray()).String()...) }
		case *format.DateType:
			return func(dst []byte, v parquet.Value) []byte {
				return time.Unix(int64(v.Int32())*secondsPerDay, 0).UTC().AppendFormat(dst, time.DateOnly)
			}
		case *format.TimestampType:
			return timestampSpeller(l)
		case *format.DecimalType:
			if l.Scale < 0 || l.Scale > maxScale {
				panic("a decimal's scale is out of range") // reported like the library's own panics
			}
			return func(dst []byte, v parquet.Value) []byte { return appendDecimal(dst, v, int(l.Scale)) }
		case *format.IntType:
			if !l.IsSigned {
				return appendUnsigned
			}
		}
	}
	return appendPlain
}

func appendPlain(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(dst, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(dst, v.Int64(), 10)
	case parquet.Int96: // Spark's and Hive's timestamp: the nanoseconds within a Julian day
		const julianEpoch = 2_440_588
		parts := v.Int96()
		return time.Unix((int64(parts[2])-julianEpoch)*secondsPerDay, parts.Int64()).UTC().AppendFormat(dst, time.RFC3339)
	case parquet.Float:
		return appendFloat(dst, float64(v.Float()), 1<<24)
	case parquet.Double:
		return appendFloat(dst, v.Double(), 1<<53)
	default:
		return append(dst, v.ByteArray()...)
	}
}

func appendUnsigned(dst []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(dst, v.Uint64(), 10)
}

// appendFloat gives an exponent to a number that is too large to be exact, so that it cannot pass for an integer.
func appendFloat(dst []byte, f, exactBelow float64) []byte {
	if math.Abs(f) < exactBelow {
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, 64)
}

// timestampSpeller writes an offset only for instants, and none for the readings of a wall clock.
func timestampSpeller(t *format.TimestampType) speller {
	perSecond := int64(time.Second / t.Unit.Value.Duration())
	return func(dst []byte, v parquet.Value) []byte {
		fraction := v.Int64() % perSecond * int64(t.Unit.Value.Duration())
		dst = time.Unix(v.Int64()/perSecond, fraction).UTC().AppendFormat(dst, time.RFC3339)
		if !t.IsAdjustedToUTC {
			return dst[:len(dst)-len("Z")]
		}
		return dst
	}
}

func appendDecimal(dst []byte, v parquet.Value, scale int) []byte {
	var unscaled big.Int
	switch v.Kind() {
	case parquet.Int32:
		unscaled.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		unscaled.SetInt64(v.Int64())
	default: // big-endian two's complement
		digits := v.ByteArray()
		unscaled.SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			unscaled.Sub(&unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
	}
	if scale == 0 {
		return unscaled.Append(dst, 10)
	}
	number := new(big.Rat).SetFrac(&unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
	places, _ := number.FloatPrec()
	return append(dst, number.FloatString(places)...)
}
