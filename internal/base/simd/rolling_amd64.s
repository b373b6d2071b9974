#include "go_asm.h"
#include "textflag.h"
#include "boolean_amd64.h"

// EACH applies a macro to the index and the registers of each of the four days.
#define EACH(do) \
	do(0, R8, R12, Z0, Z4, Z16);  \
	do(1, R9, R13, Z1, Z5, Z17);  \
	do(2, R10, R14, Z2, Z6, Z18); \
	do(3, R11, R15, Z3, Z7, Z19)

#define BEGIN(i, day, ahead, seen, unexpired, count) \
	MOVQ   (24*i)(AX), day;  \
	MOVQ   (8*i)(BX), ahead; \
	VPXORQ count, count, count

#define LOAD(i, day, ahead, seen, unexpired, count) \
	PREFETCHT1 (ahead)(AX*1);     \
	VMOVDQU64  (day)(AX*1), seen; \
	VPXORQ     unexpired, unexpired, unexpired

// Z8 is a plane. The truth tables are those of unexpired | plane^today, and of a choice by seen.
#define STAMP(i, day, ahead, seen, unexpired, count) \
	VPBROADCASTQ (8*i)(BX), Z9;            \
	VPTERNLOGQ   $0xf6, Z9, Z8, unexpired; \
	VPTERNLOGQ   $0xb8, Z9, seen, Z8

// Z8 is the ids in the window. The truth table is that of Z8&unexpired | seen.
#define COUNT(i, day, ahead, seen, unexpired, count) \
	VPTERNLOGQ $0xea, seen, unexpired, Z8; \
	VPOPCNTQ   Z8, Z9;                     \
	VPADDQ     Z9, count, count

#define TOTAL(i, day, ahead, seen, unexpired, count) \
	VMOVDQA64     count, Z8;  \
	VEXTRACTI64X4 $1, Z8, Y9; \
	VPADDQ        Y9, Y8, Y8; \
	SUM_Y8;                   \
	MOVQ          AX, (8*i)(BX)

// AX is the offset in every day, and DI the place in the state. BX runs through today's bits, up to DX.
//
// func rollAVX512(r *Rolling, days *[4][]byte, ahead *[4]*byte, counts *[4]int)
TEXT ·rollAVX512(SB), NOSPLIT, $0-32
	MOVQ days+8(FP), AX
	MOVQ ahead+16(FP), BX
	EACH(BEGIN)
	MOVQ r+0(FP), AX
	MOVQ Rolling_state(AX), DI
	MOVQ Rolling_width(AX), CX
	MOVQ Rolling_today(AX), SI
	MOVQ (Rolling_today+8)(AX), DX
	SHLQ $5, DX
	ADDQ SI, DX
	XORL AX, AX

strip:
	EACH(LOAD)
	MOVQ SI, BX

plane:
	VMOVDQU64 (DI), Z8
	EACH(STAMP)
	VMOVDQU64 Z8, (DI)
	ADDQ      $64, DI
	ADDQ      $32, BX
	CMPQ      BX, DX
	JB        plane

	VMOVDQU64 (DI), Z8
	EACH(COUNT)
	VMOVDQU64 Z8, (DI)
	ADDQ      $64, DI
	ADDQ      $64, AX
	CMPQ      AX, CX
	JB        strip

	MOVQ counts+24(FP), BX
	EACH(TOTAL)
	VZEROUPPER
	RET
