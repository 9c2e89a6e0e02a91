/** Pure functions from what is known of one member to its state and blocker. */
export { diagnoseAbsence } from "./families/absence.js";
export { explainRefusal } from "./families/create-rejected.js";
export { schedulingErrorOf } from "./families/scheduling.js";
export { investigate } from "./investigation/index.js";
export { pastOf } from "./past.js";
export { diagnosePod } from "./pod.js";
export { lastBlockers } from "./failure.js";
export { diagnoseLeftovers } from "./leftovers.js";
export { podStreak, runStreak } from "./streaks.js";
