#include "go_asm.h"
#include "textflag.h"

#define BROADCAST(value, to) MOVQ $value, AX; VPBROADCASTQ AX, to

// LANES sets K1 to the lanes that are in use when so many numbers are left.
#define LANES(left) \
	MOVL    $8, DX;     \
	CMPQ    left, DX;   \
	CMOVQLT left, DX;   \
	MOVL    $-1, AX;    \
	BZHIL   DX, AX, AX; \
	KMOVB   AX, K1

// SPLIT_BIT takes the bit whose number is in AX. It leaves the offset of its page's entry
// in AX, and that of its byte in DX.
#define SPLIT_BIT \
	SHRQ    $3, AX;  \
	MOVWLZX AX, DX;  \
	SHRQ    $16, AX; \
	SHLQ    $5, AX

// PREFETCH_BIT starts loading the bit whose number is in AX, by the directory of pages at R8.
#define PREFETCH_BIT \
	SPLIT_BIT;                 \
	MOVQ       (R8)(AX*1), AX; \
	PREFETCHT0 (AX)(DX*1)

// SUBTRACT_NEAREST takes from x the multiple of the modulus that is nearest to it, as far as
// its floating-point copy in Z20 tells.
#define SUBTRACT_NEAREST(x, to) \
	VMULPD    Z30, Z20, Z20; \
	VCVTPD2QQ Z20, Z20;      \
	VPMULLQ   Z31, Z20, Z20; \
	VPSUBQ    Z20, x, to

// REDUCE is x modulo the modulus. A float64 has 53 bits, so the first subtraction can miss by
// some thousands. What it leaves is exact as a float64, and the second leaves less than the
// modulus either side of zero.
#define REDUCE(x, to) \
	VCVTUQQ2PD x, Z20;        \
	SUBTRACT_NEAREST(x, to);  \
	VCVTQQ2PD  to, Z20;       \
	SUBTRACT_NEAREST(to, to); \
	VPADDQ     Z31, to, Z20;  \
	VPMINUQ    Z20, to, to

// LOAD_ITEM takes the arguments that the kernels for one item have in common.
#define LOAD_ITEM \
	MOVQ pages+0(FP), R8;             \
	MOVQ m+8(FP), AX;                 \
	MOVQ Modulus_n(AX), R9;           \
	MOVQ Modulus_reciprocal(AX), R10; \
	MOVQ next+16(FP), SI;             \
	MOVQ step+24(FP), DI;             \
	MOVQ probes+32(FP), CX

// NEXT_PROBE puts the number of the item's next bit in AX, as Modulus.Reduce does, and moves on.
#define NEXT_PROBE \
	MOVQ    SI, AX; \
	MULQ    R10;    \
	IMULQ   R9, DX; \
	MOVQ    SI, BX; \
	SUBQ    DX, BX; \
	MOVQ    BX, AX; \
	SUBQ    R9, AX; \
	CMOVQCS BX, AX; \
	ADDQ    DI, SI

// func locateAVX512(bits, next, step *uint64, n int, pages *paged.Page, m *Modulus)
TEXT ·locateAVX512(SB), NOSPLIT, $0-48
	MOVQ         bits+0(FP), DI
	MOVQ         next+8(FP), R9
	MOVQ         step+16(FP), R10
	MOVQ         n+24(FP), CX
	MOVQ         pages+32(FP), R8
	MOVQ         m+40(FP), AX
	VPBROADCASTQ Modulus_n(AX), Z31
	VPBROADCASTQ Modulus_inverse(AX), Z30
	XORL         SI, SI

group:
	LANES(CX)
	VMOVDQU64.Z (R9)(SI*8), K1, Z16
	VPADDQ.Z    (R10)(SI*8), Z16, K1, Z17
	REDUCE(Z16, Z19)
	VMOVDQU64   Z17, K1, (R9)(SI*8)
	VMOVDQU64   Z19, K1, (DI)(SI*8)
	ADDQ        $8, SI
	SUBQ        $8, CX
	JG          group

	// A gather has few cache misses on the way at once, where prefetches do not wait for each other.
	MOVQ n+24(FP), CX

prefetch:
	MOVQ (DI), AX
	PREFETCH_BIT
	ADDQ $8, DI
	DECQ CX
	JNZ  prefetch
	RET

// func siftAVX512(bits, next, step, item *uint64, n int, pages *paged.Page) (kept int)
TEXT ·siftAVX512(SB), NOSPLIT, $0-56
	MOVQ bits+0(FP), R12
	MOVQ next+8(FP), R9
	MOVQ step+16(FP), R10
	MOVQ item+24(FP), R11
	MOVQ n+32(FP), CX
	MOVQ pages+40(FP), R8
	XORL SI, SI           // items read
	XORL DI, DI           // items kept
	XORL BX, BX           // the base of the gather whose indexes are whole addresses
	BROADCAST(0xffff, Z29)
	BROADCAST(7, Z28)
	BROADCAST(1, Z27)

group:
	LANES(CX)
	VMOVDQU64.Z (R9)(SI*8), K1, Z16
	VMOVDQU64.Z (R10)(SI*8), K1, Z17
	VMOVDQU64.Z (R11)(SI*8), K1, Z18
	VMOVDQU64.Z (R12)(SI*8), K1, Z19

	VPSRLQ     $19, Z19, Z20
	VPSLLQ     $5, Z20, Z20
	KMOVB      K1, K2
	VPXORQ     Z21, Z21, Z21
	VPGATHERQQ (R8)(Z20*1), K2, Z21
	VPSRLQ     $3, Z19, Z20
	VPANDQ     Z29, Z20, Z20
	VPADDQ     Z20, Z21, Z21        // the byte's address

	// The aligned word around the byte cannot reach into another page of memory.
	VPANDNQ    Z21, Z28, Z20
	KMOVB      K1, K2
	VPXORQ     Z22, Z22, Z22
	VPGATHERQQ (BX)(Z20*1), K2, Z22
	VPSLLQ     $3, Z21, Z21
	VPTERNLOGQ $0xf8, Z28, Z19, Z21 // Z21 | Z19&7: the low six bits are the place in the word
	VPRORVQ    Z21, Z22, Z22
	VPTESTMQ   Z27, Z22, K1, K2

	VPCOMPRESSQ Z16, K2, Z16
	VPCOMPRESSQ Z17, K2, Z17
	VPCOMPRESSQ Z18, K2, Z18
	VMOVDQU64   Z16, K1, (R9)(DI*8)
	VMOVDQU64   Z17, K1, (R10)(DI*8)
	VMOVDQU64   Z18, K1, (R11)(DI*8)
	KMOVB       K2, AX
	POPCNTL     AX, AX
	ADDQ        AX, DI
	ADDQ        $8, SI
	SUBQ        $8, CX
	JG          group

	MOVQ DI, kept+48(FP)
	RET

// func prefetchProbes(pages *paged.Page, m *Modulus, next, step uint64, probes int)
TEXT ·prefetchProbes(SB), NOSPLIT, $0-40
	LOAD_ITEM
	JMP more

probe:
	NEXT_PROBE
	PREFETCH_BIT

more:
	DECQ CX
	JGE  probe
	RET

// func allProbesSetBMI2(pages *paged.Page, m *Modulus, next, step uint64, probes int) bool
TEXT ·allProbesSetBMI2(SB), NOSPLIT, $0-41
	LOAD_ITEM
	MOVL $1, R11  // whether all have been set
	XORL R12, R12 // probes made
	JMP  more

probe:
	NEXT_PROBE
	MOVL    AX, BX
	ANDL    $7, BX
	SPLIT_BIT
	MOVQ    (R8)(AX*1), AX
	MOVBLZX (AX)(DX*1), AX
	SHRXL   BX, AX, AX
	ANDL    AX, R11
	INCQ    R12
	TESTL   $(const_ProbesAtOnce-1), R12
	JNZ     more
	TESTL   R11, R11
	JZ      done

more:
	CMPQ R12, CX
	JL   probe

done:
	MOVB R11, ret+40(FP)
	RET

// func setProbesBMI2(pages *paged.Page, m *Modulus, next, step uint64, probes int, stamp cow.Stamp) (done int, wasClear bool)
TEXT ·setProbesBMI2(SB), NOSPLIT, $0-57
	LOAD_ITEM
	MOVQ stamp+40(FP), R13
	MOVL $1, R11           // whether all were set
	XORL R12, R12          // probes made
	JMP  more

probe:
	NEXT_PROBE
	MOVL    AX, BX
	ANDL    $7, BX
	SPLIT_BIT
	CMPQ    R13, 24(R8)(AX*1)
	JNE     done
	ADDQ    (R8)(AX*1), DX
	MOVBLZX (DX), AX
	SHRXL   BX, AX, R14
	ANDL    R14, R11
	BTSL    BX, AX
	MOVB    AX, (DX)
	INCQ    R12

more:
	CMPQ R12, CX
	JL   probe

done:
	MOVQ R12, done+48(FP)
	XORL $1, R11
	MOVB R11, wasClear+56(FP)
	RET
