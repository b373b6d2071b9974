#include "textflag.h"

// Three bytes hold four registers: bbaaaaaa ccccbbbb ddddddcc. The interleaving loads
// and stores give each of the three, or of the four, a vector of sixteen such groups.
#define STEPS (16384/64)

// func hllMaxNEON(dst *HLLRegisters, src *HLLPacked)
TEXT ·hllMaxNEON(SB), NOSPLIT, $0-16
	MOVD  dst+0(FP), R0
	MOVD  src+8(FP), R1
	MOVD  $STEPS, R2
	VMOVI $63, V20.B16

loop:
	VLD3.P 48(R1), [V16.B16, V17.B16, V18.B16]
	VAND   V20.B16, V16.B16, V4.B16 // a
	VUSHR  $6, V16.B16, V5.B16
	VSLI   $2, V17.B16, V5.B16
	VAND   V20.B16, V5.B16, V5.B16  // b
	VUSHR  $4, V17.B16, V6.B16
	VSLI   $4, V18.B16, V6.B16
	VAND   V20.B16, V6.B16, V6.B16  // c
	VUSHR  $2, V18.B16, V7.B16      // d

	VLD4   (R0), [V0.B16, V1.B16, V2.B16, V3.B16]
	VUMAX  V4.B16, V0.B16, V0.B16
	VUMAX  V5.B16, V1.B16, V1.B16
	VUMAX  V6.B16, V2.B16, V2.B16
	VUMAX  V7.B16, V3.B16, V3.B16
	VST4.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R0)
	SUBS   $1, R2
	BNE    loop
	RET

// func hllPackNEON(dst *HLLPacked, src *HLLRegisters)
TEXT ·hllPackNEON(SB), NOSPLIT, $0-16
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD $STEPS, R2

loop:
	VLD4.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	VSLI   $6, V1.B16, V0.B16 // bbaaaaaa
	VUSHR  $2, V1.B16, V1.B16
	VSLI   $4, V2.B16, V1.B16 // ccccbbbb
	VUSHR  $4, V2.B16, V2.B16
	VSLI   $2, V3.B16, V2.B16 // ddddddcc
	VST3.P [V0.B16, V1.B16, V2.B16], 48(R0)
	SUBS   $1, R2
	BNE    loop
	RET
