// Methods and a closure, inlined into each other, for test_dwarf.py and test_gopclntab.py.
package main

type box struct{ width, height int }

//go:noinline
func outside(value int) int { return value * value }

func checked(value int) int {
	return outside(value) + 3
}

func (b box) half() int {
	return checked(b.width)
}

//go:noinline
func (b *box) stack(count int) (sum int) {
	step := func(i int) int { return i * b.height }
	for i := 0; i < count; i++ {
		sum += b.half() ^ step(i)
	}
	return sum
}

func main() {
	println((&box{2, 3}).stack(4))
}
