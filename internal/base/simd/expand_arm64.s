#include "go_asm.h"
#include "textflag.h"

// EIGHT expands the eight bytes of flag i, of those in R7.
#define EIGHT(i) \
	UBFX    $(8*i), R7, $8, R8;      \
	ADD     R8<<4, R6, R8;           \
	FMOVD   (R3), F0;                \
	FMOVD   spread_shuffle(R8), F1;  \
	MOVD    spread_used(R8), R8;     \
	VTBL    V1.B8, [V0.B16], V0.B8;  \
	FMOVD   (8*i)(R0), F1;           \
	VAND    V2.B8, V1.B8, V1.B8;     \
	VORR    V1.B8, V0.B8, V0.B8;     \
	FMOVD   F0, (8*i)(R0);           \
	ADD     R8, R3

// func expandNEON(dst, flags, values []byte, step int, keep uint64, table *[256]spread)
TEXT ·expandNEON(SB), NOSPLIT, $0-96
	MOVD dst_base+0(FP), R0
	MOVD flags_base+24(FP), R1
	MOVD flags_len+32(FP), R2
	MOVD values_base+48(FP), R3
	MOVD values_len+56(FP), R4
	MOVD step+72(FP), R5
	MOVD table+88(FP), R6
	ADD  R3, R4

	FMOVD keep+80(FP), F2

next:
	MOVD.P 8(R1), R7
	EIGHT(0); EIGHT(1); EIGHT(2); EIGHT(3); EIGHT(4); EIGHT(5); EIGHT(6); EIGHT(7)
	PRFM   (R4), PLDL2KEEP
	ADD    R5, R4
	ADD    $64, R0
	SUBS   $8, R2
	BNE    next

	RET
