package embedding

// A kernel sets one tile of out to in × panel + bias. The panel has tileCols columns and at least one row.
// Strides are in values, not bytes.
type kernel func(out, in, panel, bias []float32, outStride, inStride int)

// multiplyTile is the fastest kernel that this processor runs.
var multiplyTile = append(assemblyKernels(), tilePortable)[0]

func tilePortable(out, in, panel, bias []float32, outStride, inStride int) {
	depth := len(panel) / tileCols
	for row := range tileRows {
		inRow := in[row*inStride:][:depth]
		outRow := out[row*outStride:][:tileCols]
		// Eight separate sums stay in registers, and do not wait for each other.
		for col := 0; col < tileCols; col += 8 {
			b := bias[col : col+8]
			s0, s1, s2, s3, s4, s5, s6, s7 := b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]
			for k, x := range inRow {
				w := (*[8]float32)(panel[k*tileCols+col:])
				s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
				s4, s5, s6, s7 = s4+x*w[4], s5+x*w[5], s6+x*w[6], s7+x*w[7]
			}
			*(*[8]float32)(outRow[col:]) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}
