#include "textflag.h"

// func rankAVX512(values []uint16, limit uint16) int
TEXT ·rankAVX512(SB), NOSPLIT, $0-40
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	MOVWLZX      limit+24(FP), AX
	VPBROADCASTW AX, Z16
	XORL         AX, AX
	JMP          test

whole:
	VPCMPUW $6, (SI), Z16, K1 // limit > value
	KMOVD   K1, DX
	POPCNTL DX, DX
	ADDL    DX, AX
	ADDQ    $64, SI
	SUBQ    $32, CX

test:
	CMPQ CX, $32
	JA   whole

	MOVL    $-1, DX
	BZHIL   CX, DX, DX
	KMOVD   DX, K2
	VPCMPUW $6, (SI), Z16, K2, K1
	KMOVD   K1, DX
	POPCNTL DX, DX
	ADDL    DX, AX
	MOVQ    AX, ret+32(FP)
	RET
