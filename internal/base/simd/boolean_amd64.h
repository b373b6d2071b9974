// The bodies of the popcount and boolean kernels, for any vector width. They work
// on four vectors at a time. The including file defines:
//
//	WIDTH                      the bytes in a vector
//	EACH(step)                 step(offset, vector, again) for each of the four
//	LOAD, STORE                steps that move a vector from (BX) and to (DI)
//	AND, OR, XOR, ANDNOT, ONE  steps that fold the source at (BX) into a vector
//	FORGET, DROP               steps that clear again, and clear its bits in vector
//	BEGIN, COUNT, TOTAL        start a count, add the four vectors to it, put it in AX
//
// AX is the offset in every string.

// POPCOUNT counts the CX bytes at BX.
#define POPCOUNT \
	BEGIN;           \
	XORL AX, AX;     \
next:                \
	EACH(LOAD);      \
	COUNT;           \
	ADDQ $(4*WIDTH), AX; \
	CMPQ AX, CX;     \
	JB   next;       \
	TOTAL;           \
	VZEROUPPER

// COMMON counts the bits that the CX bytes at SI share with those at DI.
#define COMMON \
	BEGIN;           \
	XORL AX, AX;     \
next:                \
	MOVQ SI, BX;     \
	EACH(LOAD);      \
	MOVQ DI, BX;     \
	EACH(AND);       \
	COUNT;           \
	ADDQ $(4*WIDTH), AX; \
	CMPQ AX, CX;     \
	JB   next;       \
	TOTAL;           \
	VZEROUPPER

// FOLD applies step to every slice header from R10 up to R9.
#define FOLD(loop, step) \
loop:                \
	MOVQ (R10), BX;  \
	EACH(step);      \
	ADDQ $24, R10;   \
	CMPQ R10, R9;    \
	JB   loop

// BOOLEAN applies operator DX to the string at SI and the R9 slices at R8, and
// writes CX bytes at DI. It runs meanwhile in each round.
#define BOOLEAN(meanwhile) \
	LEAQ (R9)(R9*2), R9;       \
	LEAQ (R8)(R9*8), R9;       \
	BEGIN;                     \
	XORL AX, AX;               \
next:                          \
	meanwhile;                 \
	MOVQ SI, BX;               \
	EACH(LOAD);                \
	MOVQ R8, R10;              \
	CMPQ R8, R9;               \
	JEQ  store;                \
	CMPQ DX, $const_Or;        \
	JEQ  or;                   \
	CMPQ DX, $const_And;       \
	JEQ  and;                  \
	CMPQ DX, $const_Xor;       \
	JEQ  xor;                  \
	CMPQ DX, $const_AndNot;    \
	JEQ  andNot;               \
	EACH(FORGET);              \
	FOLD(one, ONE);            \
	EACH(DROP);                \
	JMP  store;                \
	FOLD(andNot, ANDNOT);      \
	JMP  store;                \
	FOLD(xor, XOR);            \
	JMP  store;                \
	FOLD(and, AND);            \
	JMP  store;                \
	FOLD(or, OR);              \
store:                         \
	EACH(STORE);               \
	COUNT;                     \
	ADDQ $(4*WIDTH), AX;       \
	CMPQ AX, CX;               \
	JB   next;                 \
	TOTAL;                     \
	VZEROUPPER

// LOAD_AHEAD asks for the memory at R11, at half the pace of the result.
#define LOAD_AHEAD PREFETCHT0 (R11); PREFETCHT0 WIDTH(R11); ADDQ $(2*WIDTH), R11

// GROW adds the CX bytes at SI to those at DI, and counts the union of the result with those at DX.
// It stores last, because a load at the same place in another page would wait for the store.
#define GROW \
	BEGIN;           \
	XORL AX, AX;     \
next:                \
	LOAD_AHEAD;      \
	MOVQ SI, BX;     \
	EACH(LOAD);      \
	MOVQ DI, BX;     \
	EACH(OR);        \
	MOVQ DX, BX;     \
	EACH(OR);        \
	COUNT;           \
	MOVQ SI, BX;     \
	EACH(LOAD);      \
	MOVQ DI, BX;     \
	EACH(OR);        \
	EACH(STORE);     \
	ADDQ $(4*WIDTH), AX; \
	CMPQ AX, CX;     \
	JB   next;       \
	TOTAL;           \
	VZEROUPPER

// SUM_Y8 adds the four quadwords of Y8 into AX.
#define SUM_Y8 \
	VEXTRACTI128 $1, Y8, X9;   \
	VPADDQ       X9, X8, X8;   \
	VPSRLDQ      $8, X8, X9;   \
	VPADDQ       X9, X8, X8;   \
	VMOVQ        X8, AX
