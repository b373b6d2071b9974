#include "go_asm.h"
#include "textflag.h"

// FOUR_BYTES writes the offsets for the four bytes of Z1 that Z3 selects, whose places are in Z2.
#define FOUR_BYTES \
	VPERMB        Z1, Z3, Z4;      \
	VPERMB.Z      Z2, Z3, K7, Z5;  \
	VPADDW        Z20, Z3, Z3;     \
	VPTESTMW      Z19, Z4, K2;     \
	VPSLLW        $3, Z5, Z5;      \
	VPADDW        Z18, Z5, Z5;     \
	VPCOMPRESSW.Z Z5, K2, Z5;      \
	KMOVD         K2, DX;          \
	POPCNTL       DX, DX;          \
	LEAQ          (R10)(DX*1), R12; \
	CMPQ          R12, R8;         \
	JA            done;            \
	BZHIL         DX, R11, DX;     \
	KMOVD         DX, K3;          \
	VMOVDQU16     Z5, K3, (DI)(R10*2); \
	MOVQ          R12, R10

// func offsetsAVX512(dst []uint16, p []byte, base int, l *lanes) (read, written int)
TEXT ·offsetsAVX512(SB), NOSPLIT, $0-80
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), R8
	MOVQ         p_base+24(FP), SI
	MOVQ         p_len+32(FP), CX
	MOVQ         base+48(FP), AX
	MOVQ         l+56(FP), BX
	VMOVDQU64    lanes_places(BX), Z16
	VMOVDQU64    lanes_byteOf(BX), Z17
	VPBROADCASTW AX, Z18
	VPADDW       lanes_bitOf(BX), Z18, Z18 // the offsets of the bits of a vector's first byte
	VMOVDQU64    lanes_bitMaskOf(BX), Z19
	MOVL         $4, AX
	VPBROADCASTW AX, Z20
	MOVL         $512, AX
	VPBROADCASTW AX, Z21
	MOVQ         $0x5555555555555555, AX // the low byte of each word
	KMOVQ        AX, K7
	MOVL         $-1, R11
	XORL         AX, AX                  // bytes read
	XORL         R9, R9                  // offsets written for those
	XORL         R10, R10                // and with those of the vector under way

next:
	VMOVDQU64 (SI)(AX*1), Z0
	VPTESTMB  Z0, Z0, K1
	KMOVQ     K1, BX
	POPCNTQ   BX, BX
	JZ        skip

	// The bytes that are not zero move to the front. Taking eight at a time makes the branch predictable.
	VPCOMPRESSB.Z Z0, K1, Z1
	VPCOMPRESSB.Z Z16, K1, Z2
	VMOVDQA64     Z17, Z3

eight:
	FOUR_BYTES
	FOUR_BYTES
	SUBL $8, BX
	JG   eight
	MOVQ R10, R9

skip:
	VPADDW Z21, Z18, Z18
	ADDQ   $64, AX
	CMPQ   AX, CX
	JB     next

done:
	MOVQ AX, read+64(FP)
	MOVQ R9, written+72(FP)
	VZEROUPPER
	RET
