package dev.oarlock.core.filter;

/** SQL's LIKE, without regard to case. */
final class LikePattern {
    private LikePattern() {}

    /**
     * Only the latest {@code %} is ever retried, because it can absorb whatever an earlier one could. That keeps the
     * cost within the product of the two lengths, where a regular expression's would be exponential.
     */
    static boolean matches(String pattern, String text) {
        int inPattern = 0;
        int inText = 0;
        int retryPattern = -1;
        int retryText = 0;
        while (inText < text.length()) {
            int wanted = inPattern < pattern.length() ? pattern.codePointAt(inPattern) : -1;
            if (wanted == '%') {
                retryPattern = ++inPattern;
                retryText = inText;
                continue;
            }
            boolean any = wanted == '_';
            if (wanted == '\\' && inPattern + 1 < pattern.length()) {
                wanted = pattern.codePointAt(++inPattern);
            }
            int found = text.codePointAt(inText);
            if (any || (wanted >= 0 && Character.toLowerCase(wanted) == Character.toLowerCase(found))) {
                inPattern += Character.charCount(wanted);
                inText += Character.charCount(found);
            } else if (retryPattern >= 0) {
                retryText += Character.charCount(text.codePointAt(retryText));
                inText = retryText;
                inPattern = retryPattern;
            } else {
                return false;
            }
        }
        while (inPattern < pattern.length() && pattern.charAt(inPattern) == '%') {
            inPattern++;
        }
        return inPattern == pattern.length();
    }
}
