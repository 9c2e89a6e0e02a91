// Preloaded into holdup: each SIGUSR2 sets the process's wall clock an hour ahead, or back again.
const realNow = Date.now;
let shift = 0;
Date.now = () => realNow() + shift;
process.on("SIGUSR2", () => (shift = shift ? 0 : 3_600_000));
