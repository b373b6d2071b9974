#include "go_asm.h"
#include "textflag.h"

// The kernels work on four vectors at a time. Each step is given a vector of the
// result, the same vector of a source, and the bits that were seen again.
#define RESULT [V0.B16, V1.B16, V2.B16, V3.B16]
#define SOURCE [V4.B16, V5.B16, V6.B16, V7.B16]
#define EACH(step) \
	step(V0.B16, V4.B16, V16.B16); \
	step(V1.B16, V5.B16, V17.B16); \
	step(V2.B16, V6.B16, V18.B16); \
	step(V3.B16, V7.B16, V19.B16)

#define TOTAL V20
#define ZERO V21.B16

// CLEAR clears in v the bits of mask. The assembler has no vector BIC.
#define CLEAR(mask, v) VBIT mask, ZERO, v

#define BOTH(v, source, again)   VAND source, v, v
#define EITHER(v, source, again) VORR source, v, v
#define ODD(v, source, again)    VEOR source, v, v
#define ANDNOT(v, source, again) CLEAR(source, v)
#define FORGET(v, source, again) VMOVI $0, again
#define DROP(v, source, again)   CLEAR(again, v)
#define BITS(v, source, again)   VCNT v, v

// Where the source is set, again becomes v, which holds every bit that again had.
#define ONE(v, source, again) VBIT source, v, again; VORR source, v, v

// COUNT adds the set bits of the result to TOTAL, and overwrites the result.
#define COUNT \
	EACH(BITS);                     \
	VADD    V1.B16, V0.B16, V0.B16; \
	VADD    V3.B16, V2.B16, V2.B16; \
	VADD    V2.B16, V0.B16, V0.B16; \
	VUADDLV V0.B16, V0;             \
	VADD    V0, TOTAL

// func popCountStrips(p []byte) int
TEXT ·popCountStrips(SB), NOSPLIT, $0-32
	MOVD  p_base+0(FP), R0
	MOVD  p_len+8(FP), R1
	VMOVI $0, TOTAL.B16

next:
	VLD1.P 64(R0), RESULT
	COUNT
	SUBS   $64, R1
	BNE    next

	VMOV TOTAL.D[0], R0
	MOVD R0, ret+24(FP)
	RET

// FOLD applies step, at offset R6, to each of the R8 slices whose headers are at R7.
#define FOLD(loop, step) \
loop:                    \
	MOVD.P 24(R7), R9;   \
	ADD    R6, R9;       \
	VLD1   (R9), SOURCE; \
	EACH(step);          \
	SUBS   $1, R8;       \
	BNE    loop

// func booleanStrips(op BoolOp, dst, first []byte, rest [][]byte) int
TEXT ·booleanStrips(SB), NOSPLIT, $0-88
	MOVD  op+0(FP), R0
	MOVD  dst_base+8(FP), R1
	MOVD  dst_len+16(FP), R2
	MOVD  first_base+32(FP), R3
	MOVD  rest_base+56(FP), R4
	MOVD  rest_len+64(FP), R5
	MOVD  $0, R6
	VMOVI $0, TOTAL.B16
	VMOVI $0, ZERO

next:
	VLD1.P 64(R3), RESULT
	CBZ    R5, store
	MOVD   R4, R7
	MOVD   R5, R8
	CMP    $const_Or, R0
	BEQ    or
	CMP    $const_And, R0
	BEQ    and
	CMP    $const_Xor, R0
	BEQ    xor
	CMP    $const_AndNot, R0
	BEQ    andNot

	EACH(FORGET)
	FOLD(one, ONE)
	EACH(DROP)
	B store

	FOLD(andNot, ANDNOT)
	B store

	FOLD(xor, ODD)
	B store

	FOLD(and, BOTH)
	B store

	FOLD(or, EITHER)

store:
	VST1.P RESULT, 64(R1)
	COUNT
	ADD    $64, R6
	CMP    R2, R6
	BLO    next

	VMOV TOTAL.D[0], R0
	MOVD R0, ret+80(FP)
	RET
