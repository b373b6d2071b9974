#include "go_asm.h"
#include "textflag.h"
#include "boolean_amd64.h"

#define WIDTH 64
#define EACH(step) step(0, Z0, Z4); step(64, Z1, Z5); step(128, Z2, Z6); step(192, Z3, Z7)

#define LOAD(at, v, again)   VMOVDQU64 at(BX)(AX*1), v
#define STORE(at, v, again)  VMOVDQU64 v, at(DI)(AX*1)
#define AND(at, v, again)    VPANDQ at(BX)(AX*1), v, v
#define OR(at, v, again)     VPORQ at(BX)(AX*1), v, v
#define XOR(at, v, again)    VPXORQ at(BX)(AX*1), v, v
#define ANDNOT(at, v, again) LOAD(at, Z9, again); VPANDNQ v, Z9, v
#define FORGET(at, v, again) VPXORQ again, again, again
#define DROP(at, v, again)   VPANDNQ v, again, v

// 0xf8 is the truth table of again | v&source.
#define ONE(at, v, again) LOAD(at, Z9, again); VPTERNLOGQ $0xf8, Z9, v, again; VPORQ Z9, v, v

// Z8 holds eight running counts.
#define BEGIN VPXORQ Z8, Z8, Z8
#define BITS(at, v, again) VPOPCNTQ v, v
#define COUNT EACH(BITS); VPADDQ Z1, Z0, Z0; VPADDQ Z3, Z2, Z2; VPADDQ Z2, Z0, Z0; VPADDQ Z0, Z8, Z8
#define TOTAL VEXTRACTI64X4 $1, Z8, Y9; VPADDQ Y9, Y8, Y8; SUM_Y8

// func popCountAVX512(p []byte) int
TEXT ·popCountAVX512(SB), NOSPLIT, $0-32
	MOVQ p_base+0(FP), BX
	MOVQ p_len+8(FP), CX
	POPCOUNT
	MOVQ AX, ret+24(FP)
	RET

// func countCommonAVX512(a, b []byte) int
TEXT ·countCommonAVX512(SB), NOSPLIT, $0-56
	MOVQ a_base+0(FP), SI
	MOVQ a_len+8(FP), CX
	MOVQ b_base+24(FP), DI
	COMMON
	MOVQ AX, ret+48(FP)
	RET

// func booleanAVX512(op BoolOp, dst, first []byte, rest [][]byte) int
TEXT ·booleanAVX512(SB), NOSPLIT, $0-88
	MOVQ op+0(FP), DX
	MOVQ dst_base+8(FP), DI
	MOVQ dst_len+16(FP), CX
	MOVQ first_base+32(FP), SI
	MOVQ rest_base+56(FP), R8
	MOVQ rest_len+64(FP), R9
	BOOLEAN(NOP)
	MOVQ AX, ret+80(FP)
	RET

// func booleanAheadAVX512(op BoolOp, dst, first []byte, rest [][]byte, ahead *byte) int
TEXT ·booleanAheadAVX512(SB), NOSPLIT, $0-96
	MOVQ op+0(FP), DX
	MOVQ dst_base+8(FP), DI
	MOVQ dst_len+16(FP), CX
	MOVQ first_base+32(FP), SI
	MOVQ rest_base+56(FP), R8
	MOVQ rest_len+64(FP), R9
	MOVQ ahead+80(FP), R11
	BOOLEAN(LOAD_AHEAD)
	MOVQ AX, ret+88(FP)
	RET

// func growAndCountAVX512(dst, added, other []byte, ahead *byte) int
TEXT ·growAndCountAVX512(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ added_base+24(FP), SI
	MOVQ other_base+48(FP), DX
	MOVQ ahead+72(FP), R11
	GROW
	MOVQ AX, ret+80(FP)
	RET
