#include "textflag.h"

#define REGISTERS 16384

// SPLAT fills vector v, whose low part is x, with a 64-bit pattern. It clobbers AX.
#define SPLAT(pattern, x, v) \
	MOVQ         pattern, AX \
	VMOVQ        AX, x       \
	VPBROADCASTQ x, v

// Gives each 64-bit lane the six bytes that hold its eight registers.
DATA hllSpread512<>+0(SB)/8, $0x0000050403020100
DATA hllSpread512<>+8(SB)/8, $0x00000b0a09080706
DATA hllSpread512<>+16(SB)/8, $0x000011100f0e0d0c
DATA hllSpread512<>+24(SB)/8, $0x0000171615141312
DATA hllSpread512<>+32(SB)/8, $0x00001d1c1b1a1918
DATA hllSpread512<>+40(SB)/8, $0x0000232221201f1e
DATA hllSpread512<>+48(SB)/8, $0x0000292827262524
DATA hllSpread512<>+56(SB)/8, $0x00002f2e2d2c2b2a
GLOBL hllSpread512<>(SB), RODATA|NOPTR, $64

#define MAX64(from, to) \
	VMOVDQU8.Z     from(SI), K1, Z0 \
	VPERMB         Z0, Z1, Z0       \
	VPMULTISHIFTQB Z0, Z2, Z0       \
	VPANDQ         Z3, Z0, Z0       \
	VPMAXUB        to(DI), Z0, Z0   \
	VMOVDQU64      Z0, to(DI)

// func hllMaxAVX512(dst *HLLRegisters, src *HLLPacked)
TEXT ·hllMaxAVX512(SB), NOSPLIT, $0-16
	MOVQ      dst+0(FP), DI
	MOVQ      src+8(FP), SI
	VMOVDQU64 hllSpread512<>(SB), Z1
	SPLAT($0x2a241e18120c0600, X2, Z2) // where each register starts in its lane
	SPLAT($0x3f3f3f3f3f3f3f3f, X3, Z3)
	MOVQ      $0xffffffffffff, AX      // load 48 bytes
	KMOVQ     AX, K1
	MOVQ      $(REGISTERS/256), CX

loop:
	PREFETCHT0 1536(SI)
	PREFETCHT0 1600(SI)
	PREFETCHT0 1664(SI)
	MAX64(0, 0)
	MAX64(48, 64)
	MAX64(96, 128)
	MAX64(144, 192)
	ADDQ $192, SI
	ADDQ $256, DI
	DECQ CX
	JNZ  loop
	VZEROUPPER
	RET

// Gives each 16-bit lane the two bytes that hold its two registers. The upper half
// is loaded four bytes early, so that no load passes the end.
DATA hllSpread256<>+0(SB)/8, $0x0504040302010100
DATA hllSpread256<>+8(SB)/8, $0x0b0a0a0908070706
DATA hllSpread256<>+16(SB)/8, $0x0908080706050504
DATA hllSpread256<>+24(SB)/8, $0x0f0e0e0d0c0b0b0a
GLOBL hllSpread256<>(SB), RODATA|NOPTR, $32

// func hllMaxAVX2(dst *HLLRegisters, src *HLLPacked)
TEXT ·hllMaxAVX2(SB), NOSPLIT, $0-16
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	VMOVDQU hllSpread256<>(SB), Y2
	SPLAT($0x0001001000010010, X3, Y3) // moves every pair to the top of its lane
	SPLAT($0x003f003f003f003f, X4, Y4)
	VPSLLW  $8, Y4, Y5
	MOVQ    $(REGISTERS/32), CX

loop:
	VMOVDQU     (SI), X0
	VINSERTI128 $1, 8(SI), Y0, Y0
	VPSHUFB     Y2, Y0, Y0
	VPMULLW     Y3, Y0, Y0
	VPSRLW      $2, Y0, Y1
	VPSRLW      $4, Y0, Y0
	VPAND       Y5, Y1, Y1
	VPAND       Y4, Y0, Y0
	VPOR        Y1, Y0, Y0
	VPMAXUB     (DI), Y0, Y0
	VMOVDQU     Y0, (DI)
	ADDQ        $24, SI
	ADDQ        $32, DI
	DECQ        CX
	JNZ         loop
	VZEROUPPER
	RET

// Drops the empty top byte of each 32-bit lane: the lower half ends up with twelve
// bytes at its start, the upper half with its first four at its end.
DATA hllSqueeze<>+0(SB)/8, $0x0908060504020100
DATA hllSqueeze<>+8(SB)/8, $0x808080800e0d0c0a
DATA hllSqueeze<>+16(SB)/8, $0x0e0d0c0a09080605
DATA hllSqueeze<>+24(SB)/8, $0x0402010080808080
GLOBL hllSqueeze<>(SB), RODATA|NOPTR, $32

// func hllPackAVX2(dst *HLLPacked, src *HLLRegisters)
TEXT ·hllPackAVX2(SB), NOSPLIT, $0-16
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	SPLAT($0x4001400140014001, X2, Y2) // joins two registers into 12 bits
	SPLAT($0x1000000110000001, X3, Y3) // and two of those into 24
	VMOVDQU hllSqueeze<>(SB), Y4
	MOVQ    $(REGISTERS/32), CX

loop:
	VPMADDUBSW   (SI), Y2, Y0
	VPMADDWD     Y3, Y0, Y0
	VPSHUFB      Y4, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPBLENDD     $8, X1, X0, X0
	VMOVDQU      X0, (DI)
	VMOVQ        X1, 16(DI)
	ADDQ         $32, SI
	ADDQ         $24, DI
	DECQ         CX
	JNZ          loop
	VZEROUPPER
	RET

// The counting kernels keep one byte of tally per lane and value. WIDEN adds one
// vector of tallies to the 16-bit field at shift in each 64-bit lane of total.
#define WIDEN(tally, shift, zero, total) \
	VPSADBW zero, tally, tally   \
	VPSLLQ  $shift, tally, tally \
	VPADDQ  tally, total, total

// SUM_LANES leaves the sum of the 64-bit lanes of Y10 in AX.
#define SUM_LANES \
	VEXTRACTI128 $1, Y10, X0   \
	VPADDQ       X0, X10, X10  \
	VPSRLDQ      $8, X10, X0   \
	VPADDQ       X0, X10, X10  \
	VMOVQ        X10, AX

// func hllCountFourAVX512(src *HLLRegisters, first uint64) uint64
TEXT ·hllCountFourAVX512(SB), NOSPLIT, $0-24
	MOVQ         src+0(FP), SI
	LEAQ         REGISTERS(SI), DX
	SPLAT($0x0101010101010101, X9, Z9)
	MOVQ         first+8(FP), AX
	VPBROADCASTB AX, Z1
	VPADDB       Z9, Z1, Z2
	VPADDB       Z9, Z2, Z3
	VPADDB       Z9, Z3, Z4
	VPXOR        X10, X10, X10
	VPXOR        X11, X11, X11

block:
	VPXOR X5, X5, X5
	VPXOR X6, X6, X6
	VPXOR X7, X7, X7
	VPXOR X8, X8, X8
	MOVQ  $128, CX   // few enough that no tally overflows

loop:
	VMOVDQU64 (SI), Z0
	VPCMPEQB  Z0, Z1, K1
	VPCMPEQB  Z0, Z2, K2
	VPCMPEQB  Z0, Z3, K3
	VPCMPEQB  Z0, Z4, K4
	VPADDB    Z9, Z5, K1, Z5
	VPADDB    Z9, Z6, K2, Z6
	VPADDB    Z9, Z7, K3, Z7
	VPADDB    Z9, Z8, K4, Z8
	ADDQ      $64, SI
	DECQ      CX
	JNZ       loop

	WIDEN(Z5, 0, Z11, Z10)
	WIDEN(Z6, 16, Z11, Z10)
	WIDEN(Z7, 32, Z11, Z10)
	WIDEN(Z8, 48, Z11, Z10)
	CMPQ SI, DX
	JNE  block

	VEXTRACTI64X4 $1, Z10, Y0
	VPADDQ        Y0, Y10, Y10
	SUM_LANES
	MOVQ          AX, ret+16(FP)
	VZEROUPPER
	RET

// func hllCountFourAVX2(src *HLLRegisters, first uint64) uint64
TEXT ·hllCountFourAVX2(SB), NOSPLIT, $0-24
	MOVQ         src+0(FP), SI
	LEAQ         REGISTERS(SI), DX
	SPLAT($0x0101010101010101, X9, Y9)
	MOVQ         first+8(FP), AX
	VMOVQ        AX, X1
	VPBROADCASTB X1, Y1
	VPADDB       Y9, Y1, Y2
	VPADDB       Y9, Y2, Y3
	VPADDB       Y9, Y3, Y4
	VPXOR        X10, X10, X10
	VPXOR        X11, X11, X11

block:
	VPXOR X5, X5, X5
	VPXOR X6, X6, X6
	VPXOR X7, X7, X7
	VPXOR X8, X8, X8
	MOVQ  $128, CX   // few enough that no tally overflows

loop:
	VMOVDQU  (SI), Y0
	VPCMPEQB Y0, Y1, Y9
	VPCMPEQB Y0, Y2, Y12
	VPCMPEQB Y0, Y3, Y13
	VPCMPEQB Y0, Y4, Y0
	VPSUBB   Y9, Y5, Y5  // a match is -1
	VPSUBB   Y12, Y6, Y6
	VPSUBB   Y13, Y7, Y7
	VPSUBB   Y0, Y8, Y8
	ADDQ     $32, SI
	DECQ     CX
	JNZ      loop

	WIDEN(Y5, 0, Y11, Y10)
	WIDEN(Y6, 16, Y11, Y10)
	WIDEN(Y7, 32, Y11, Y10)
	WIDEN(Y8, 48, Y11, Y10)
	CMPQ SI, DX
	JNE  block

	SUM_LANES
	MOVQ AX, ret+16(FP)
	VZEROUPPER
	RET
