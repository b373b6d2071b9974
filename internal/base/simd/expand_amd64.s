#include "textflag.h"

// func compressAVX512(flags, values, src []byte) int
TEXT ·compressAVX512(SB), NOSPLIT, $0-80
	MOVQ flags_base+0(FP), BX
	MOVQ flags_len+8(FP), CX
	MOVQ values_base+24(FP), DI
	MOVQ src_base+48(FP), SI
	XORL AX, AX

next:
	VMOVDQU64     (SI), Z0
	VPTESTMB      Z0, Z0, K1
	VPCOMPRESSB.Z Z0, K1, Z0    // straight to memory is slow on some processors
	VMOVDQU64     Z0, (DI)(AX*1)
	KMOVQ         K1, DX
	MOVQ          DX, (BX)
	POPCNTQ       DX, DX
	ADDQ          DX, AX
	ADDQ          $64, SI
	ADDQ          $8, BX
	SUBQ          $8, CX
	JA            next

	MOVQ AX, ret+72(FP)
	VZEROUPPER
	RET

// ADVANCE ends a round of 64 bytes at DI, whose flags are at BX. R8 is what to prefetch.
#define ADVANCE \
	PREFETCHT1 (R8); \
	ADDQ R9, R8;     \
	ADDQ $64, DI;    \
	ADDQ $8, BX;     \
	SUBQ $8, CX

// func expandAVX512(dst, flags, values []byte, step int, keep uint64)
TEXT ·expandAVX512(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ flags_base+24(FP), BX
	MOVQ flags_len+32(FP), CX
	MOVQ values_base+48(FP), SI
	MOVQ values_len+56(FP), R8
	MOVQ step+72(FP), R9
	ADDQ SI, R8

	VPBROADCASTQ keep+80(FP), Z1

next:
	KMOVQ       (BX), K1
	VMOVDQU64   (SI), Z0
	VPEXPANDB.Z Z0, K1, Z0
	VPTERNLOGQ  $0xf8, (DI), Z1, Z0 // Z0 | Z1&(DI)
	VMOVDQU64   Z0, (DI)
	POPCNTQ     (BX), DX
	ADDQ        DX, SI
	ADVANCE
	JA          next

	VZEROUPPER
	RET

// ADD_SHIFTED adds to each byte of Y1 the one that is n places before it in its half.
#define ADD_SHIFTED(n) VPSLLDQ $n, Y1, Y2; VPADDB Y2, Y1, Y1

// THIRTY_TWO expands the bytes of the four flags from i on, as two halves. Y0 is -1 for each byte
// that has a value. Its running sum, inverted, is the index of that value.
#define THIRTY_TWO(i) \
	VPBROADCASTD i(BX), Y0;              \
	VPSHUFB      Y13, Y0, Y0;            \
	VPAND        Y14, Y0, Y0;            \
	VPCMPEQB     Y14, Y0, Y0;            \
	VPSLLDQ      $1, Y0, Y1;             \
	VPADDB       Y0, Y1, Y1;             \
	ADD_SHIFTED(2);                      \
	ADD_SHIFTED(4);                      \
	ADD_SHIFTED(8);                      \
	VPAND        Y0, Y1, Y1;             \
	VPXOR        Y12, Y1, Y1;            \
	MOVL         i(BX), DX;              \
	MOVWLZX      DX, AX;                 \
	POPCNTL      AX, AX;                 \
	POPCNTL      DX, DX;                 \
	VMOVDQU      (SI), X0;               \
	VINSERTI128  $1, (SI)(AX*1), Y0, Y0; \
	VPSHUFB      Y1, Y0, Y0;             \
	VPAND        (8*i)(DI), Y11, Y1;     \
	VPOR         Y1, Y0, Y0;             \
	VMOVDQU      Y0, (8*i)(DI);          \
	ADDQ         DX, SI

// For each of 32 bytes, which of four flags it looks at.
DATA flagOf<>+0(SB)/8, $0x0000000000000000
DATA flagOf<>+8(SB)/8, $0x0101010101010101
DATA flagOf<>+16(SB)/8, $0x0202020202020202
DATA flagOf<>+24(SB)/8, $0x0303030303030303
GLOBL flagOf<>(SB), RODATA|NOPTR, $32

// func expandAVX2(dst, flags, values []byte, step int, keep uint64)
TEXT ·expandAVX2(SB), NOSPLIT, $0-88
	MOVQ         dst_base+0(FP), DI
	MOVQ         flags_base+24(FP), BX
	MOVQ         flags_len+32(FP), CX
	MOVQ         values_base+48(FP), SI
	MOVQ         values_len+56(FP), R8
	MOVQ         step+72(FP), R9
	ADDQ         SI, R8
	VPBROADCASTQ keep+80(FP), Y11
	VPCMPEQB     Y12, Y12, Y12
	VMOVDQU      flagOf<>(SB), Y13
	MOVQ         $0x8040201008040201, AX // and at which bit of it
	VMOVQ        AX, X14
	VPBROADCASTQ X14, Y14

next:
	THIRTY_TWO(0)
	THIRTY_TWO(4)
	ADVANCE
	JA next

	VZEROUPPER
	RET
