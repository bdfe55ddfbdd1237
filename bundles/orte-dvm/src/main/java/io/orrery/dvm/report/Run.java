package io.orrery.dvm.report;

/**
 * One attempt of one job or task. Times are microseconds on the page's axis.
 *
 * @param job its id, with the index of a task
 * @param title its name, or else its command
 * @param ending how it ended, in a few words
 */
record Run(String job, String title, long start, long end, Outcome outcome, String ending) {}
