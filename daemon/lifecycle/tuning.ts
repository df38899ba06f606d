/** With Node's four, the compiler's threads can take every core from the program that waits for its verdict. */
export const ONE_COMPILER_THREAD = '--v8-pool-size=1';
