#include "go_asm.h"
#include "textflag.h"

#define MOVED     [V0.B16, V1.B16, V2.B16, V3.B16]
#define HELD      [V16.B16, V17.B16, V18.B16, V19.B16]
#define OTHER     [V20.B16, V21.B16, V22.B16, V23.B16]
#define SPARED    V24.B16
#define EACH(do) \
	do(V0.B16, V4.B16, V16.B16, V20.B16); \
	do(V1.B16, V5.B16, V17.B16, V21.B16); \
	do(V2.B16, V6.B16, V18.B16, V22.B16); \
	do(V3.B16, V7.B16, V19.B16, V23.B16)

#define MOVE(moved, unexpired, held, other)    VAND other, moved, moved; VORR moved, held, held; VMOV SPARED, unexpired
#define COMPARE(moved, unexpired, held, other) VEOR held, other, other; VORR other, unexpired, unexpired
#define RESTART(moved, unexpired, held, other) VBIT moved, other, held
#define OPEN(moved, unexpired, held, other)    VAND unexpired, held, held; VORR moved, held, held

// LOAD fills four vectors from base+offset, and leaves that address in R14.
#define LOAD(base, offset, vectors) ADD offset, base, R14; VLD1 (R14), vectors

// This is advancePortable, 64 bytes at a time.
//
//	R3   the offset in every row       R9   the offset of the step's slice, up to R2
//	R7   the previous step's chains    R8   this step's chains
//	R10  today's chains                R11  the step's reached row
//	R4   the length of a group         R12  the offset of a plane in a group
//	R5   the first chains of the strip R6   the width
//
// func advanceVector(f *Funnel, steps, tomorrow [][]byte, spared uint64)
TEXT ·advanceVector(SB), NOSPLIT, $0-64
	MOVD f+0(FP), R0
	MOVD steps_base+8(FP), R1
	MOVD steps_len+16(FP), R2
	MOVD tomorrow_base+32(FP), R13
	MOVD spared+56(FP), R3
	VDUP R3, V24.D2
	ADD  R2<<1, R2
	LSL  $3, R2
	MOVD (Funnel_today+8)(R0), R4
	MOVD Funnel_chains(R0), R5
	MOVD Funnel_width(R0), R6
	MOVD $0, R3

vectors:
	AND  $(const_stripBytes-1), R3, R12
	ADD  R12, R5, R8
	MOVD Funnel_today(R0), R10
	ADD  R12, R10
	MOVD R10, R7
	MOVD Funnel_reached(R0), R11
	MOVD $0, R9

step:
	MOVD (R13)(R9), R14
	ADD  R3, R14
	PRFM (R14), PLDL2KEEP
	MOVD (R1)(R9), R14
	LOAD(R14, R3, MOVED)
	VLD1 (R7), OTHER
	LOAD(R11, R3, HELD)
	EACH(MOVE)
	VST1 HELD, (R14)
	ADD  $24, R9
	CMP  R9, R2
	BEQ  stepped
	MOVD $const_stripBytes, R12
	B    more

plane:
	LOAD(R8, R12, HELD)
	MOVD R14, R15
	LOAD(R10, R12, OTHER)
	EACH(COMPARE)
	LOAD(R7, R12, OTHER)
	EACH(RESTART)
	VST1 HELD, (R15)
	ADD  $const_stripBytes, R12

more:
	CMP  R4, R12
	BLO  plane
	VLD1 (R8), HELD
	EACH(OPEN)
	VST1 HELD, (R8)
	MOVD R8, R7
	ADD  R4, R8
	ADD  R6, R11
	B    step

stepped:
	ADD $64, R3
	TST $(const_stripBytes-1), R3
	BNE vectors
	SUB $(const_stripBytes-64), R8, R5
	CMP R6, R3
	BLO vectors
	RET
