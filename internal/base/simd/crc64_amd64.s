#include "textflag.h"

#define FOLD(at, lane) \
	VPCLMULQDQ $0x00, X4, lane, X5;   \
	VPCLMULQDQ $0x11, X4, lane, lane; \
	VPXOR      at(SI), X5, X5;        \
	VPXOR      X5, lane, lane

// func crc64Fold(folded *[64]byte, factors *[2]uint64, crc uint64, p []byte)
TEXT ·crc64Fold(SB), NOSPLIT, $0-48
	MOVQ    folded+0(FP), DI
	MOVQ    factors+8(FP), AX
	VMOVQ   crc+16(FP), X0
	MOVQ    p_base+24(FP), SI
	MOVQ    p_len+32(FP), CX
	VMOVDQU (AX), X4
	VPXOR   (SI), X0, X0
	VMOVDQU 16(SI), X1
	VMOVDQU 32(SI), X2
	VMOVDQU 48(SI), X3

step:
	ADDQ $64, SI
	SUBQ $64, CX
	FOLD(0, X0)
	FOLD(16, X1)
	FOLD(32, X2)
	FOLD(48, X3)
	CMPQ CX, $64
	JA   step

	VMOVDQU X0, (DI)
	VMOVDQU X1, 16(DI)
	VMOVDQU X2, 32(DI)
	VMOVDQU X3, 48(DI)
	RET
