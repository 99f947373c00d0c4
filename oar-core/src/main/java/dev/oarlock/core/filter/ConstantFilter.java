package dev.oarlock.core.filter;

/**
 * The filters that always and never match. Reach them only as {@link Filter#ALWAYS} and {@link Filter#NEVER}: then
 * Filter is always the first of the two types to be initialised, and two threads cannot each wait for the other's
 * class.
 */
enum ConstantFilter implements Filter {
    TRUE,
    FALSE
}
