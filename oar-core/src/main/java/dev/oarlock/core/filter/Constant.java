package dev.oarlock.core.filter;

/**
 * Reach these only as {@link Filter#ALWAYS} and {@link Filter#NEVER}. Then Filter is always the first of the two to be
 * initialised, and two threads cannot each wait for the other's class.
 */
enum Constant implements Filter {
    TRUE,
    FALSE
}
