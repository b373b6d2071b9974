#include "go_asm.h"
#include "textflag.h"

// ADVANCE is advancePortable for any vector width, four vectors at a time. It keeps the Funnel
// in R14, the R9 steps at R8, and tomorrow's at R15.
// EACH applies a macro to (offset, moved, unexpired) for the four.
//
//	AX   the offset in every row       R10  the step's slice, and BX its bytes
//	SI   the previous step's chains    DI   this step's chains
//	R12  today's chains                R13  the step's reached row
//	DX   the length of a group         CX   the offset of a plane in a group
//	R11  the first chains of the strip
#define ADVANCE(width) \
	MOVQ f+0(FP), R14;                  \
	MOVQ steps_base+8(FP), R8;          \
	MOVQ steps_len+16(FP), R9;          \
	MOVQ tomorrow_base+32(FP), R15;     \
	SUBQ R8, R15;                       \
	LEAQ (R9)(R9*2), R9;                \
	LEAQ (R8)(R9*8), R9;                \
	MOVQ (Funnel_today+8)(R14), DX;     \
	MOVQ Funnel_chains(R14), R11;       \
	XORL AX, AX;                        \
vectors:                                \
	MOVL AX, CX;                        \
	ANDL $(const_stripBytes-1), CX;     \
	LEAQ (R11)(CX*1), DI;               \
	MOVQ Funnel_today(R14), R12;        \
	ADDQ CX, R12;                       \
	MOVQ R12, SI;                       \
	MOVQ Funnel_reached(R14), R13;      \
	MOVQ R8, R10;                       \
step:                                   \
	MOVQ (R10), BX;                     \
	MOVQ (R10)(R15*1), CX;              \
	EACH(REACH);                        \
	ADDQ $24, R10;                      \
	CMPQ R10, R9;                       \
	JEQ  stepped;                       \
	MOVL $const_stripBytes, CX;         \
	JMP  more;                          \
plane:                                  \
	EACH(RESTART);                      \
	ADDQ $const_stripBytes, CX;         \
more:                                   \
	CMPQ CX, DX;                        \
	JB   plane;                         \
	EACH(OPEN);                         \
	MOVQ DI, SI;                        \
	ADDQ DX, DI;                        \
	ADDQ Funnel_width(R14), R13;        \
	JMP  step;                          \
stepped:                                \
	ADDQ  $(4*width), AX;               \
	TESTL $(const_stripBytes-1), AX;    \
	JNE   vectors;                      \
	LEAQ  (4*width-const_stripBytes)(DI), R11; \
	CMPQ  AX, Funnel_width(R14);        \
	JB    vectors;                      \
	VZEROUPPER

#define EACH(do) do(0, Z0, Z4); do(64, Z1, Z5); do(128, Z2, Z6); do(192, Z3, Z7)

#define REACH(at, moved, unexpired) \
	PREFETCHT1 at(CX)(AX*1);             \
	VMOVDQU64 at(BX)(AX*1), moved;       \
	VPANDQ    at(SI), moved, moved;      \
	VPORQ     at(R13)(AX*1), moved, Z8;  \
	VMOVDQU64 Z8, at(R13)(AX*1);         \
	VMOVDQA64 Z10, unexpired

// The truth tables are those of unexpired | start^today, and of a choice by moved.
#define RESTART(at, moved, unexpired) \
	VMOVDQU64  at(DI)(CX*1), Z8;                    \
	VPTERNLOGQ $0xf6, at(R12)(CX*1), Z8, unexpired; \
	VPTERNLOGQ $0xb8, at(SI)(CX*1), moved, Z8;      \
	VMOVDQU64  Z8, at(DI)(CX*1)

#define OPEN(at, moved, unexpired) \
	VPANDQ    at(DI), unexpired, Z8; \
	VPORQ     moved, Z8, Z8;         \
	VMOVDQU64 Z8, at(DI)

// func advanceAVX512(f *Funnel, steps, tomorrow [][]byte, spared uint64)
TEXT ·advanceAVX512(SB), NOSPLIT, $0-64
	VPBROADCASTQ spared+56(FP), Z10
	ADVANCE(64)
	RET

#undef EACH
#undef REACH
#undef RESTART
#undef OPEN

#define EACH(do) do(0, Y0, Y4); do(32, Y1, Y5); do(64, Y2, Y6); do(96, Y3, Y7)

#define REACH(at, moved, unexpired) \
	PREFETCHT1 at(CX)(AX*1);          \
	VMOVDQU at(BX)(AX*1), moved;      \
	VPAND   at(SI), moved, moved;     \
	VPOR    at(R13)(AX*1), moved, Y8; \
	VMOVDQU Y8, at(R13)(AX*1);        \
	VMOVDQA Y10, unexpired

#define RESTART(at, moved, unexpired) \
	VMOVDQU at(DI)(CX*1), Y8;         \
	VPXOR   at(R12)(CX*1), Y8, Y9;    \
	VPOR    Y9, unexpired, unexpired; \
	VPAND   at(SI)(CX*1), moved, Y9;  \
	VPANDN  Y8, moved, Y8;            \
	VPOR    Y9, Y8, Y8;               \
	VMOVDQU Y8, at(DI)(CX*1)

#define OPEN(at, moved, unexpired) \
	VPAND   at(DI), unexpired, Y8; \
	VPOR    moved, Y8, Y8;         \
	VMOVDQU Y8, at(DI)

// func advanceAVX2(f *Funnel, steps, tomorrow [][]byte, spared uint64)
TEXT ·advanceAVX2(SB), NOSPLIT, $0-64
	VPBROADCASTQ spared+56(FP), Y10
	ADVANCE(32)
	RET
