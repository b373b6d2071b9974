#include "textflag.h"

// Reverses each eight bytes of a lane.
DATA reversed<>+0(SB)/8, $0x0001020304050607
DATA reversed<>+8(SB)/8, $0x08090a0b0c0d0e0f
GLOBL reversed<>(SB), RODATA|NOPTR, $16

#define PACK(i) \
	VMOVDQU   (32*i)(SI), Y0; \
	VMOVDQU   Y2, (32*i)(SI); \
	VPSHUFB   Y1, Y0, Y0;     \
	VPMOVMSKB Y0, AX;         \
	MOVL      AX, (4*i)(DI)

// func packAVX2(dst *[8192]byte, m *Marks)
TEXT ·packAVX2(SB), NOSPLIT, $0-16
	MOVQ           dst+0(FP), DI
	MOVQ           m+8(FP), SI
	VBROADCASTI128 reversed<>(SB), Y1
	VPXOR          Y2, Y2, Y2
	MOVL           $(65536/128), CX

next:
	PACK(0); PACK(1); PACK(2); PACK(3)
	ADDQ $128, SI
	ADDQ $16, DI
	DECL CX
	JNZ  next
	VZEROUPPER
	RET
