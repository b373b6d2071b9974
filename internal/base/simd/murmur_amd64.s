#include "textflag.h"

// Where the addresses of eight slices are among the 24 words of their headers.
DATA  sliceWords<>(SB)/8, $0x15120f0c09060300
GLOBL sliceWords<>(SB), RODATA|NOPTR, $8

#define BROADCAST(value, to) MOVQ $value, AX; VPBROADCASTQ AX, to

// func murmurAVX512(seeds []uint64, items [][]byte) (done int)
TEXT ·murmurAVX512(SB), NOSPLIT, $0-56
	MOVQ seeds_base+0(FP), DI
	MOVQ items_base+24(FP), SI
	MOVQ items_len+32(FP), CX
	ANDQ $-8, CX
	XORL DX, DX                 // items done
	XORL BX, BX                 // the base of gathers, whose indexes are whole addresses

	BROADCAST(0xc6a4a7935bd1e995, Z31)
	BROADCAST(8, Z30)
	BROADCAST(256, Z29)         // the longest item
	BROADCAST(1, Z27)
	VPMOVZXBQ sliceWords<>(SB), Z28
	VPADDQ    Z28, Z27, Z27     // where the lengths are
	MOVL      $0xc0, AX
	KMOVB     AX, K6            // the addresses that are in the last third of the headers
	MOVL      $0xe0, AX
	KMOVB     AX, K7            // and the lengths

group:
	VMOVDQU64 (SI), Z16
	VMOVDQA64 Z16, Z17
	VPERMT2Q  64(SI), Z28, Z16
	VPERMT2Q  64(SI), Z27, Z17
	VPERMQ    128(SI), Z28, K6, Z16 // the address of what is left of each item
	VPERMQ    128(SI), Z27, K7, Z17 // and its length
	VPCMPUQ   $6, Z29, Z17, K1
	KORTESTB  K1, K1
	JNZ       done
	VPMULLQ   Z31, Z17, Z18
	VPXORQ    (DI)(DX*8), Z18, Z18  // the hash
	JMP       more

word:
	KMOVB      K1, K2
	VPXORQ     Z19, Z19, Z19
	VPGATHERQQ (BX)(Z16*1), K2, Z19
	VPADDQ     Z30, Z16, K1, Z16
	VPSUBQ     Z30, Z17, K1, Z17
	VPMULLQ    Z31, Z19, Z19
	VPSRLQ     $47, Z19, Z20
	VPXORQ     Z20, Z19, Z19
	VPMULLQ    Z31, Z19, Z19
	VPXORQ     Z18, Z19, Z19
	VPMULLQ    Z31, Z19, K1, Z18

more:
	VPCMPUQ  $5, Z30, Z17, K1
	KORTESTB K1, K1
	JNZ      word

	// The last 1 to 7 bytes are read as a word that starts with them, or, in the upper half of
	// an aligned 16 bytes, that ends with them. Neither reaches a page that the item is not on.
	VPTESTMQ   Z17, Z17, K1
	VPTESTMQ   Z30, Z16, K3
	VPSUBQ     Z17, Z30, Z17        // the surplus bytes
	VPSUBQ     Z17, Z16, K3, Z16
	KMOVB      K1, K2
	VPXORQ     Z19, Z19, Z19
	VPGATHERQQ (BX)(Z16*1), K2, Z19
	VPSLLQ     $3, Z17, Z17
	KNOTB      K3, K3
	VPSLLVQ    Z17, Z19, K3, Z19
	VPSRLVQ    Z17, Z19, Z19
	VPXORQ     Z18, Z19, Z19
	VPMULLQ    Z31, Z19, K1, Z18

	VPSRLQ    $47, Z18, Z20
	VPXORQ    Z20, Z18, Z18
	VPMULLQ   Z31, Z18, Z18
	VPSRLQ    $47, Z18, Z20
	VPXORQ    Z20, Z18, Z18
	VMOVDQU64 Z18, (DI)(DX*8)
	ADDQ      $192, SI
	ADDQ      $8, DX
	CMPQ      DX, CX
	JB        group

done:
	MOVQ DX, done+48(FP)
	RET
