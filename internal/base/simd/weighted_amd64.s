#include "go_asm.h"
#include "textflag.h"

// ADD_PRODUCT adds to sum the low halves of counters times the weight, whose own halves are Y4 and Y5.
#define ADD_PRODUCT(counters, sum) \
	VPMULUDQ Y4, counters, Y6; \
	VPMULUDQ Y5, counters, Y7; \
	VPSLLQ   $32, Y7, Y7;      \
	VPADDQ   Y7, Y6, Y6;       \
	VPADDQ   Y6, sum, sum

// func weightedSumAVX2(dst []byte, terms []Term) (seen uint64)
TEXT ·weightedSumAVX2(SB), NOSPLIT, $0-56
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_len+8(FP), CX
	XORL  AX, AX
	VPXOR Y8, Y8, Y8

next:
	MOVQ  terms_base+24(FP), R8
	MOVQ  terms_len+32(FP), R9
	VPXOR Y0, Y0, Y0 // the sums of the even counters
	VPXOR Y1, Y1, Y1 // and of the odd ones

term:
	MOVQ         Term_Counters(R8), SI
	VMOVDQU      (SI)(AX*1), Y2
	VPSRLQ       $32, Y2, Y3
	VPBROADCASTD Term_Weight(R8), Y4
	VPBROADCASTD (Term_Weight+4)(R8), Y5
	ADD_PRODUCT(Y2, Y0)
	ADD_PRODUCT(Y3, Y1)
	ADDQ         $Term__size, R8
	DECQ         R9
	JNZ          term

	VPOR     Y0, Y1, Y2
	VPOR     Y2, Y8, Y8
	VPSLLQ   $32, Y1, Y1
	VPBLENDD $0xaa, Y1, Y0, Y0
	VMOVDQU  Y0, (DI)(AX*1)
	ADDQ     $32, AX
	CMPQ     AX, CX
	JB       next

	VEXTRACTI128 $1, Y8, X0
	VPOR         X0, X8, X8
	VPSRLDQ      $8, X8, X0
	VPOR         X0, X8, X8
	VMOVQ        X8, seen+48(FP)
	VZEROUPPER
	RET
