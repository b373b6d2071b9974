#include "textflag.h"

// A bitonic sorting network over Z0 to Z7, of 32 values each. Two sorted runs
// merge by comparing one with the other reversed, then at halving distances.

// The numbers 0 to 31.
DATA lanes<>+0(SB)/8, $0x0003000200010000
DATA lanes<>+8(SB)/8, $0x0007000600050004
DATA lanes<>+16(SB)/8, $0x000b000a00090008
DATA lanes<>+24(SB)/8, $0x000f000e000d000c
DATA lanes<>+32(SB)/8, $0x0013001200110010
DATA lanes<>+40(SB)/8, $0x0017001600150014
DATA lanes<>+48(SB)/8, $0x001b001a00190018
DATA lanes<>+56(SB)/8, $0x001f001e001d001c
GLOBL lanes<>(SB), RODATA|NOPTR, $64

#define LANES Z16
#define PARTNERS Z17

#define FIRST(step) step(0, Z0)
#define ALL(step) step(0, Z0); step(1, Z1); step(2, Z2); step(3, Z3); step(4, Z4); step(5, Z5); step(6, Z6); step(7, Z7)

// LOAD reads register i, with the largest value in the lanes from n (Z18) on.
#define LOAD(i, v) \
	VPTERNLOGD $0xff, v, v, v;      \
	VPCMPUW    $1, Z18, LANES, K1;  \
	VMOVDQU16  (64*i)(DI), K1, v;   \
	VPSUBUSW   Z19, Z18, Z18

#define STORE(i, v) VMOVDQU16 v, (64*i)(DI)

// PAIR_BY makes lane number XOR x the partner of each lane.
#define PAIR_BY(x) MOVL $x, AX; VPBROADCASTW AX, PARTNERS; VPXORQ LANES, PARTNERS, PARTNERS

// WITHIN orders partners in each register; K1 marks the upper lanes and K2 the lower.
#define ORDER(i, v) VPERMW v, PARTNERS, Z8; VPMAXUW Z8, v, K1, v; VPMINUW Z8, v, K2, v
#define WITHIN(each, x) PAIR_BY(x); VPCMPUW $1, LANES, PARTNERS, K1; KNOTD K1, K2; each(ORDER)

// ACROSS orders two registers lane by lane; MIRRORED first reverses the second.
#define ACROSS(a, b) VPMINUW a, b, Z8; VPMAXUW a, b, b; VMOVDQA64 Z8, a
#define MIRRORED(a, b) VPERMW b, PARTNERS, b; ACROSS(a, b)

#define FROM_2(each)  WITHIN(each, 2); WITHIN(each, 1)
#define FROM_4(each)  WITHIN(each, 4); FROM_2(each)
#define FROM_8(each)  WITHIN(each, 8); FROM_4(each)
#define FROM_16       WITHIN(ALL, 16); FROM_8(ALL)
#define FROM_32       ACROSS(Z0, Z1); ACROSS(Z2, Z3); ACROSS(Z4, Z5); ACROSS(Z6, Z7); FROM_16
#define FROM_64       ACROSS(Z0, Z2); ACROSS(Z1, Z3); ACROSS(Z4, Z6); ACROSS(Z5, Z7); FROM_32

#define SORT_32(each) \
	WITHIN(each, 1);                  \
	WITHIN(each, 3); WITHIN(each, 1); \
	WITHIN(each, 7); FROM_2(each);    \
	WITHIN(each, 15); FROM_4(each);   \
	WITHIN(each, 31); FROM_8(each)

// func sortAVX512(values *[MaxSort]uint16, n int)
TEXT ·sortAVX512(SB), NOSPLIT, $0-16
	MOVQ         values+0(FP), DI
	MOVQ         n+8(FP), CX
	VMOVDQU16    lanes<>(SB), LANES
	VPBROADCASTW CX, Z18
	MOVL         $32, AX
	VPBROADCASTW AX, Z19
	CMPQ         CX, AX
	JA           many

	FIRST(LOAD)
	SORT_32(FIRST)
	FIRST(STORE)
	VZEROUPPER
	RET

many:
	ALL(LOAD)
	SORT_32(ALL)
	PAIR_BY(31); MIRRORED(Z0, Z1); MIRRORED(Z2, Z3); MIRRORED(Z4, Z5); MIRRORED(Z6, Z7); FROM_16
	PAIR_BY(31); MIRRORED(Z0, Z3); MIRRORED(Z1, Z2); MIRRORED(Z4, Z7); MIRRORED(Z5, Z6); FROM_32
	PAIR_BY(31); MIRRORED(Z0, Z7); MIRRORED(Z1, Z6); MIRRORED(Z2, Z5); MIRRORED(Z3, Z4); FROM_64
	ALL(STORE)
	VZEROUPPER
	RET
