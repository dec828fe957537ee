package numeric

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func randomText(r *rand.Rand) string {
	digits := []byte{"+-"[r.IntN(2)]}
	for range 1 + r.IntN([]int{3, 22, 45}[r.IntN(3)]) {
		digits = append(digits, "00019923456789"[r.IntN(14)])
	}
	return string(digits) + "e" + strconv.Itoa(r.IntN(2*[]int{2, 30, 200}[r.IntN(3)])-r.IntN([]int{4, 30, 300}[r.IntN(3)]))
}

func TestStoredBytesReadBackAndSortAsNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		a, b := MustParse(randomText(r)), MustParse(randomText(r))
		if r.IntN(2) == 0 {
			b, _ = a.Add(b.Round(3, TowardZero))
		}
		stored := a.AppendStored(nil)
		if back, err := FromStored(stored); err != nil || back.String() != a.String() {
			t.Fatalf("%s came back as %s, %v", a, back, err)
		}
		x, _ := new(big.Rat).SetString(a.String())
		y, _ := new(big.Rat).SetString(b.String())
		want := x.Cmp(y)
		if a.Compare(b) != want || want != 0 && bytes.Compare(stored, b.AppendStored(nil)) != want ||
			bytes.Compare(a.TrimScale().AppendStored(nil), b.TrimScale().AppendStored(nil)) != want {
			t.Fatalf("%s and %s do not compare as %d", a, b, want)
		}
	}
}

func TestTheStoredFormNeverChanges(t *testing.T) {
	var previous []byte
	for _, c := range [][2]string{
		{"-Infinity", "10"}, {"-3.25", "464331fd"}, {"0", "8000"}, {"0.00", "8002"}, {"1e-200", "827fff39a69b00c8"},
		{"0.33333333333333333333", "b8bdbdbdbdbdbdbdbdbdbd14"}, {"1.0", "b9a601"}, {"1e60", "ee80003da600"}, {"Infinity", "ef"}, {"NaN", "f0"},
	} {
		stored := MustParse(c[0]).AppendStored(nil)
		back, err := FromStored(stored)
		if hex.EncodeToString(stored) != c[1] || bytes.Compare(previous, stored) >= 0 || err != nil || back.String() != MustParse(c[0]).String() {
			t.Errorf("%s is stored as %x and read as %s, %v", c[0], stored, back, err)
		}
		previous = stored
	}
}

func TestOtherBytesAreRefusedOrRead(t *testing.T) {
	for _, text := range []string{"", "f1", "00", "b9a6", "b9a6a6a600", "eeffffffa600"} {
		data, _ := hex.DecodeString(text)
		if n, err := FromStored(data); err == nil {
			t.Errorf("%s was read as %s", text, n)
		}
	}
	r := rand.New(rand.NewPCG(2, 2))
	for range 10_000 {
		data := make([]byte, r.IntN(7))
		for i := range data {
			data[i] = byte(r.IntN(256))
		}
		if n, err := FromStored(data); err == nil && n.Digits() < 1000 && MustParse(n.String()).Compare(n) != 0 {
			t.Fatalf("%x was read as the unsound %s", data, n)
		}
	}
}

func TestFloatIsTheNearest(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 10_000 {
		n := MustParse(randomText(r))
		want, _ := strconv.ParseFloat(n.String(), 64)
		if got, _ := n.Float(64); got != want {
			t.Fatalf("%s became %v, not %v", n, got, want)
		}
	}
}

func TestADoubleKeepsFifteenDigits(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 10_000 {
		f, _ := MustParse(randomText(r)).Round(r.IntN(9), HalfAway).Float(64)
		if got, want := FromFloat(f, 64).String(), MustParse(strconv.FormatFloat(f, 'g', 15, 64)).String(); got != want && !math.IsInf(f, 0) {
			t.Fatalf("%v became %s, not %s", f, got, want)
		}
	}
}
