/* What ORRERY_KEEP_WARM adds to bin/orrery. */

/* In identity.c. Returns a digest of all that a run-time would inherit from this process, or 0 if none may be shared. */
unsigned long long identity_of_run_time(const char *home);

/* In warm.c. Returns a socket to a run-time that waits for our request and nobody else's, or -1 if the job is to run cold. */
int reach_warm_run_time(const char *home);
