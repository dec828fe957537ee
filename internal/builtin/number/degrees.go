package number

// #cgo LDFLAGS: -lm
// #include <math.h>
import "C"

import (
	"math"

	"github.com/weftdb/weft/internal/builtin/def"
)

// Trigonometry in degrees is exact wherever the answer is a half or a whole number. Each function is
// scaled by its own value at such an angle. The C library's last digits are PostgreSQL's; Go's are not.

func degreeFunctions() []def.Function {
	function := func(name string, limit float64, compute func(float64) float64) def.Function {
		return def.Go(name+"(float8) float8", func(args []any) (any, error) {
			if x := args[0].(float64); math.Abs(x) > limit {
				return nil, errDomain
			} else if math.IsNaN(x) {
				return x, nil
			}
			return compute(args[0].(float64)), nil
		})
	}
	return []def.Function{
		function("sind", math.MaxFloat64, func(x float64) float64 {
			angle, sign, _ := firstQuadrant(x)
			return sign * sine(angle)
		}),
		function("cosd", math.MaxFloat64, func(x float64) float64 {
			angle, _, sign := firstQuadrant(x)
			return sign * cosine(angle)
		}),
		function("tand", math.MaxFloat64, func(x float64) float64 { return ratio(x, sine, cosine) }),
		function("cotd", math.MaxFloat64, func(x float64) float64 { return ratio(x, cosine, sine) }),
		function("asind", 1, func(x float64) float64 { return math.Copysign(arcsine(math.Abs(x)), x) }),
		function("acosd", 1, func(x float64) float64 {
			if x < 0 {
				return 90 + arcsine(-x)
			} else if x <= 0.5 {
				return 90 - arcsine(x)
			}
			return float64(C.acos(C.double(x))/C.acos(0.5)) * 60
		}),
		function("atand", math.Inf(1), func(x float64) float64 { return float64(C.atan(C.double(x))/C.atan(1)) * 45 }),
		def.SQL("atan2d(float8, float8) float8", "atan2($1, $2) / atan(1) * 45"),
	}
}

// firstQuadrant reflects an angle, and returns what that does to its sine and cosine.
func firstQuadrant(x float64) (angle, sineSign, cosineSign float64) {
	angle, sineSign, cosineSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sineSign = -angle, -1
	}
	if angle > 180 {
		angle, sineSign = 360-angle, -sineSign
	}
	if angle > 90 {
		angle, cosineSign = 180-angle, -1
	}
	return angle, sineSign, cosineSign
}

func radians(angle float64) C.double { return C.double(angle * (math.Pi / 180)) }

func sine(angle float64) float64 {
	if angle > 30 {
		return cosine(90 - angle)
	}
	return float64(C.sin(radians(angle))/C.sin(radians(30))) / 2
}

func cosine(angle float64) float64 {
	if angle > 60 {
		return sine(90 - angle)
	}
	return 1 - float64((1-C.cos(radians(angle)))/(1-C.cos(radians(60))))/2
}

func ratio(x float64, above, below func(float64) float64) float64 {
	angle, sineSign, cosineSign := firstQuadrant(x)
	if r := above(angle) / below(angle) / (above(45) / below(45)); r != 0 {
		return sineSign * cosineSign * r
	}
	return 0
}

func arcsine(x float64) float64 {
	if x <= 0.5 {
		return float64(C.asin(C.double(x))/C.asin(0.5)) * 30
	}
	return 90 - float64(C.acos(C.double(x))/C.acos(0.5)*60)
}
