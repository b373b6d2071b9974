#include "textflag.h"

#define WORDS(value, v) \
	MOVL         $value, AX \
	VPBROADCASTW AX, v

// Copies the last 16-bit lane of each 64-bit lane over all four.
DATA hllLastOfFour<>+0(SB)/8, $0x0706070607060706
DATA hllLastOfFour<>+8(SB)/8, $0x0f0e0f0e0f0e0f0e
GLOBL hllLastOfFour<>(SB), RODATA|NOPTR, $16

#define SET_UP \
	WORDS(1, Z1)                             \
	WORDS(3, Z2)                             \
	WORDS(31, Z3)                            \
	WORDS(0x40, Z4)                          \
	WORDS(0x80, Z5)                          \
	WORDS(0xc0, Z6)                          \
	VBROADCASTI32X4 hllLastOfFour<>(SB), Z7  \
	VPXOR           X8, X8, X8               \
	VPXOR           X9, X9, X9               \ // the first register of this block
	XORL            R8, R8                   \ // 1 if this block starts with a second byte
	MOVQ            $0xaaaaaaaaaaaaaaaa, R10

// LOAD takes up to 32 of the CX bytes at SI into Z0, one to a 16-bit lane. K1 says which lanes.
#define LOAD \
	MOVL        $32, DX      \
	CMPQ        CX, DX       \
	CMOVQLT     CX, DX       \
	MOVL        $-1, AX      \
	BZHIL       DX, AX, AX   \
	KMOVD       AX, K1       \
	VPMOVZXBW.Z (SI), K1, Z0 \
	ADDQ        DX, SI       \
	SUBQ        DX, CX

// In a streak of bytes tagged 01, every other one starts a two-byte run. The borrow of a
// subtraction picks them out, whether the streak starts odd or even.
#define CLASSIFY \
	VPANDD   Z6, Z0, Z10    \
	VPCMPEQW Z4, Z10, K2    \
	KMOVD    K2, AX         \
	ANDNQ    AX, R8, AX     \
	LEAQ     (AX)(AX*1), BX \
	ORQ      R10, BX        \
	SUBQ     AX, BX         \
	XORQ     R10, BX        \
	ANDQ     BX, AX         \
	KMOVD    AX, K2         \ // first bytes of two
	LEAQ     (R8)(AX*2), R8 \
	KMOVD    R8, K3         \
	SHRQ     $32, R8        \
	KNOTD    K3, K3         \ // bytes that start a run
	VPTESTMW Z5, Z0, K3, K4  // runs of a rank

// SUM_SPANS leaves in Z10 how many registers each byte covers, and in Z12 the first of them:
// a running sum within 64-bit lanes, then across them.
#define SUM_SPANS \
	VPANDD    Z2, Z0, Z10      \
	VPBLENDMW Z10, Z0, K4, Z10 \
	VPADDW    Z1, Z10, Z10     \
	VPSUBW    Z4, Z0, Z11      \
	VPSLLW    $8, Z11, K2, Z10 \
	VPSLLQ    $16, Z10, Z12    \
	VPADDW    Z10, Z12, Z12    \
	VPSLLQ    $32, Z12, Z11    \
	VPADDW    Z11, Z12, Z12    \
	VPSHUFB   Z7, Z12, Z13     \
	VPSUBW    Z13, Z12, Z12    \
	VPSUBW    Z10, Z12, Z12    \
	VALIGNQ   $7, Z8, Z13, Z11 \
	VPADDW    Z11, Z13, Z13    \
	VALIGNQ   $6, Z8, Z13, Z11 \
	VPADDW    Z11, Z13, Z13    \
	VALIGNQ   $4, Z8, Z13, Z11 \
	VPADDW    Z11, Z13, Z13    \
	VPADDW    Z13, Z12, Z12    \
	VPADDW    Z9, Z12, Z12     \
	VPERMW    Z13, Z3, Z13     \
	VPADDW    Z13, Z9, Z9

// This kernel queues each nonzero register with its rank. It applies a long queue in one loop,
// because a short loop of varying length would be mispredicted every time.
#define FLUSH_AT 384
#define RANKS 1024 // offset of the ranks in the frame: room for FLUSH_AT+4*32 registers

// func hllMaxRunsAVX512(dst *HLLRegisters, runs []byte)
TEXT ·hllMaxRunsAVX512(SB), 0, $2048-32
	MOVQ dst+0(FP), DI
	MOVQ runs_base+8(FP), SI
	MOVQ runs_len+16(FP), CX

	SET_UP
	XORL R9, R9 // length of the queue

block:
	LOAD
	CLASSIFY
	SUM_SPANS
	VPSRLW $2, Z0, Z11
	VPSUBW Z3, Z11, Z11 // the rank of each byte

enqueue:
	VPCOMPRESSW.Z Z12, K4, Z0
	VMOVDQU64     Z0, (SP)(R9*2)
	VPCOMPRESSW.Z Z11, K4, Z0
	VMOVDQU64     Z0, RANKS(SP)(R9*2)
	KMOVD         K4, AX
	POPCNTL       AX, AX
	ADDQ          AX, R9
	VPADDW        Z1, Z12, Z12
	VPSUBW        Z1, Z10, Z10
	VPTESTMW      Z10, Z10, K4, K4    // runs that go on to another register
	KORTESTD      K4, K4
	JNZ           enqueue

	TESTQ CX, CX
	JZ    flush
	CMPQ  R9, $FLUSH_AT
	JB    block

flush:
	TESTQ R9, R9
	JZ    flushed

raise:
	MOVWLZX -2(SP)(R9*2), AX
	MOVWLZX (RANKS-2)(SP)(R9*2), BX
	ANDL    $16383, AX
	MOVBLZX (DI)(AX*1), DX
	CMPL    DX, BX
	CMOVLHI DX, BX
	MOVB    BX, (DI)(AX*1)
	DECQ    R9
	JNZ     raise

flushed:
	TESTQ CX, CX
	JNZ   block
	VZEROUPPER
	RET

// func hllSeekAVX512(runs []byte, register int) (offset, first int)
TEXT ·hllSeekAVX512(SB), NOSPLIT, $0-48
	MOVQ         runs_base+0(FP), SI
	MOVQ         runs_len+8(FP), CX
	MOVQ         register+24(FP), AX
	VPBROADCASTW AX, Z14
	SET_UP
	MOVQ         $-32, R11 // the offset of the latest block with a run that starts in time

block:
	MOVL      R9, R12  // which runs of that block do
	VMOVDQA64 Z12, Z15 // and where they start
	LOAD
	CLASSIFY
	SUM_SPANS
	KANDD     K1, K3, K3
	VPCMPUW   $2, Z14, Z12, K3, K3 // less or equal
	KMOVD     K3, R9
	TESTL     R9, R9
	JZ        found
	ADDQ      $32, R11
	JMP       block

found:
	BSRL         R12, AX
	ADDQ         AX, R11
	MOVQ         R11, offset+32(FP)
	VPBROADCASTW AX, Z0
	VPERMW       Z15, Z0, Z0
	VPEXTRW      $0, X0, AX
	MOVQ         AX, first+40(FP)
	VZEROUPPER
	RET
