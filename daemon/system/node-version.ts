const OLDEST = 26;

/** npm only warns of an old Node, and a version manager changes it from one directory to the next. SQLite may crash there. */
export function refuseOldNode(program: string): void {
  if (parseInt(process.versions.node, 10) >= OLDEST) return;
  console.error(
    `${program}: VibeSec needs Node ${OLDEST} or later, and ${process.execPath} is ${process.version}. ` +
      'With a newer one, run `vibesec start`.',
  );
  process.exit(1);
}
