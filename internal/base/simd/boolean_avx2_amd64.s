#include "go_asm.h"
#include "textflag.h"
#include "boolean_amd64.h"

#define WIDTH 32
#define EACH(step) step(0, Y0, Y4); step(32, Y1, Y5); step(64, Y2, Y6); step(96, Y3, Y7)

#define LOAD(at, v, again)   VMOVDQU at(BX)(AX*1), v
#define STORE(at, v, again)  VMOVDQU v, at(DI)(AX*1)
#define AND(at, v, again)    VPAND at(BX)(AX*1), v, v
#define OR(at, v, again)     VPOR at(BX)(AX*1), v, v
#define XOR(at, v, again)    VPXOR at(BX)(AX*1), v, v
#define ANDNOT(at, v, again) LOAD(at, Y9, again); VPANDN v, Y9, v
#define FORGET(at, v, again) VPXOR again, again, again
#define DROP(at, v, again)   VPANDN v, again, v
#define ONE(at, v, again)    LOAD(at, Y9, again); VPAND Y9, v, Y10; VPOR Y10, again, again; VPOR Y9, v, v

// The number of set bits in each nibble, then a mask of low nibbles.
DATA nibbles<>+0(SB)/8, $0x0302020102010100
DATA nibbles<>+8(SB)/8, $0x0403030203020201
DATA nibbles<>+16(SB)/8, $0x0f0f0f0f0f0f0f0f
GLOBL nibbles<>(SB), RODATA|NOPTR, $24

// Y8 holds four running counts, Y11 the table, Y12 the mask and Y13 zero.
#define BEGIN \
	VPXOR          Y8, Y8, Y8;            \
	VBROADCASTI128 nibbles<>+0(SB), Y11;  \
	VPBROADCASTQ   nibbles<>+16(SB), Y12; \
	VPXOR          Y13, Y13, Y13

// BITS replaces each byte with its number of set bits.
#define BITS(at, v, again) \
	VPSRLW  $4, v, Y9;   \
	VPAND   Y12, v, v;   \
	VPAND   Y12, Y9, Y9; \
	VPSHUFB v, Y11, v;   \
	VPSHUFB Y9, Y11, Y9; \
	VPADDB  Y9, v, v

#define COUNT EACH(BITS); VPADDB Y1, Y0, Y0; VPADDB Y3, Y2, Y2; VPADDB Y2, Y0, Y0; VPSADBW Y13, Y0, Y0; VPADDQ Y0, Y8, Y8
#define TOTAL SUM_Y8

// func popCountAVX2(p []byte) int
TEXT ·popCountAVX2(SB), NOSPLIT, $0-32
	MOVQ p_base+0(FP), BX
	MOVQ p_len+8(FP), CX
	POPCOUNT
	MOVQ AX, ret+24(FP)
	RET

// func countCommonAVX2(a, b []byte) int
TEXT ·countCommonAVX2(SB), NOSPLIT, $0-56
	MOVQ a_base+0(FP), SI
	MOVQ a_len+8(FP), CX
	MOVQ b_base+24(FP), DI
	COMMON
	MOVQ AX, ret+48(FP)
	RET

// func booleanAVX2(op BoolOp, dst, first []byte, rest [][]byte) int
TEXT ·booleanAVX2(SB), NOSPLIT, $0-88
	MOVQ op+0(FP), DX
	MOVQ dst_base+8(FP), DI
	MOVQ dst_len+16(FP), CX
	MOVQ first_base+32(FP), SI
	MOVQ rest_base+56(FP), R8
	MOVQ rest_len+64(FP), R9
	BOOLEAN(NOP)
	MOVQ AX, ret+80(FP)
	RET

// func booleanAheadAVX2(op BoolOp, dst, first []byte, rest [][]byte, ahead *byte) int
TEXT ·booleanAheadAVX2(SB), NOSPLIT, $0-96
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

// func growAndCountAVX2(dst, added, other []byte, ahead *byte) int
TEXT ·growAndCountAVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ added_base+24(FP), SI
	MOVQ other_base+48(FP), DX
	MOVQ ahead+72(FP), R11
	GROW
	MOVQ AX, ret+80(FP)
	RET
