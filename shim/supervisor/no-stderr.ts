// Loaded before all else in the supervisor. Node opens its stderr on closing any socket, and on loading parts of
// node:util, which would leave the program's own non-blocking.
Object.defineProperty(process, 'stderr', { value: {} });
