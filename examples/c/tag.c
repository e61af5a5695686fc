// Finds entities with a kerasner model:  tag [-r RECALL] MODEL.onnx [FILE...]
// Each file, or else standard input, is one document. Each gives one line of JSON, as from `kerasner tag --format jsonl`.

#include <ctype.h>
#include <err.h>
#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE = 32768 }; // The most bytes that are tagged in one call.
enum { BYTES, CODE_POINTS, TYPES, SCORES, LABELS, OUTPUTS };
static const OrtApi *ort;

// Exits with the message of an onnxruntime call that failed.
static void check(OrtStatus *status) {
    if (status) errx(1, "%s\nThe model must be a kerasner tagger of format 2.", ort->GetErrorMessage(status));
}

// Tells whether a byte of UTF-8 is the second, third or fourth of its character.
static int is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }

// Tells whether the text starts with a pattern, in which 'w' stands for an ASCII letter, a digit or any byte above 127,
// and 'a' for a lower-case ASCII letter.
static int matches(const uint8_t *text, const char *pattern) {
    for (; *pattern; pattern++, text++)
        if (!(*pattern == 'w' ? *text > 127 || isalnum(*text) : *pattern == 'a' ? islower(*text) : *text == *pattern))
            return 0;
    return 1;
}

// Gives the size of the first piece to tag, by the rule in docs/model-file.md. The first of the breaks that occurs in
// the second half of the first PIECE bytes wins, and the cut follows the white space of its last occurrence there.
// If none occurs, the cut is at the last character boundary that fits.
static size_t first_piece_size(const uint8_t *text, size_t size) {
    static const char *breaks[] = {"\n\n", "\n\r\n", "wwwwww. ", "wwwwww.\n", "wwwwww.\r\n", "\n",
                                   "wwww. ", "www. ", " aaaa", " ", NULL};
    if (size <= PIECE) return size;
    for (const char **pattern = breaks; *pattern; pattern++)
        for (size_t at = PIECE - strlen(*pattern); at >= PIECE / 2; at--)
            if (matches(text + at, *pattern)) return at + strcspn(*pattern, "a");
    for (size = PIECE; is_continuation(text[size]);) size--;
    return size;
}

// Gives the offset of the first byte that is not UTF-8, or else the size. Lone surrogates pass, as they do in Python.
static size_t valid_length(const uint8_t *text, size_t size) {
    static const unsigned lowest[] = {0, 0x80, 0x800, 0x10000};
    for (size_t at = 0, more = 0; at < size; at += more + 1) {
        more = (size_t)(text[at] >= 0xC0) + (text[at] >= 0xE0) + (text[at] >= 0xF0);
        unsigned code = text[at] & (0x7FU >> more);
        for (size_t next = at + 1; next <= at + more; next++) {
            if (next == size || !is_continuation(text[next])) return at;
            code = code << 6 | (text[next] & 63U);
        }
        if (is_continuation(text[at]) || code < lowest[more] || code > 0x10FFFF) return at;
    }
    return size;
}

// Prints `before`, and then the text as a JSON string.
static void print_string(const char *before, const uint8_t *text, size_t size) {
    printf("%s\"", before);
    for (const uint8_t *end = text + size; text < end; text++) {
        if (*text == 0xED && text[1] >= 0xA0) {
            printf("\\u%04x", 0xD000U | (text[1] & 63U) << 6 | (text[2] & 63U));
            text += 2;
        } else if (*text < 32) printf("\\u%04x", *text);
        else if (*text == '"' || *text == '\\') printf("\\%c", *text);
        else putchar(*text);
    }
    putchar('"');
}

// Tags one piece, which starts at code point `offset` of its document, and prints its entities as JSON objects.
// `*printed` counts the document's entities so far, so that commas go between them.
static void tag_piece(OrtSession *session, uint8_t *text, size_t size, float recall, size_t offset, size_t *printed) {
    static const char *feeds[] = {"text", "recall"}, *names[] = {"bytes", "code_points", "types", "scores", "labels"};
    OrtMemoryInfo *cpu;
    OrtValue *in[2], *out[OUTPUTS] = {0};
    int64_t shape = (int64_t)size;
    check(ort->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &cpu));
    check(ort->CreateTensorWithDataAsOrtValue(cpu, text, size, &shape, 1, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8, in));
    check(ort->CreateTensorWithDataAsOrtValue(cpu, &recall, 4, NULL, 0, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, in + 1));
    check(ort->Run(session, NULL, feeds, (const OrtValue *const *)in, 2, names, OUTPUTS, out));

    void *data[LABELS];
    size_t type_bytes, label_size;
    for (int at = 0; at < LABELS; at++) check(ort->GetTensorMutableData(out[at], &data[at]));
    check(ort->GetTensorSizeInBytes(out[TYPES], &type_bytes));
    const int32_t(*bytes)[2] = data[BYTES], (*points)[2] = data[CODE_POINTS], *types = data[TYPES];
    const float *scores = data[SCORES];
    for (size_t row = 0; row < type_bytes / sizeof *types; row++) {
        check(ort->GetStringTensorElementLength(out[LABELS], types[row], &label_size));
        uint8_t label[label_size + 1];
        check(ort->GetStringTensorElement(out[LABELS], label_size, types[row], label));
        printf("%s{\"start\": %zu", (*printed)++ ? ", " : "", offset + points[row][0]);
        printf(", \"end\": %zu", offset + points[row][1]);
        print_string(", \"label\": ", label, label_size);
        print_string(", \"text\": ", text + bytes[row][0], bytes[row][1] - bytes[row][0]);
        printf(", \"score\": %.4f}", scores[row]);
    }
    for (int at = 0; at < OUTPUTS; at++) ort->ReleaseValue(out[at]);
    for (int at = 0; at < 2; at++) ort->ReleaseValue(in[at]);
    ort->ReleaseMemoryInfo(cpu);
}

// Reads standard input as one document, and prints its line of JSON. `name` is for error messages.
static void tag_input(OrtSession *session, const char *name, float recall) {
    uint8_t *text = NULL;
    size_t size = 0, offset = 0, printed = 0;
    for (size_t room = PIECE; !feof(stdin); room *= 2) {
        uint8_t *grown = realloc(text, room);
        if (!grown) err(1, "%s", name);
        text = grown;
        size += fread(text + size, 1, room - size, stdin);
        if (ferror(stdin)) err(1, "%s", name);
    }
    size_t valid = valid_length(text, size);
    if (valid < size) errx(1, "%s is not UTF-8 at byte %zu; convert it with iconv", name, valid);
    print_string("{\"text\": ", text, size);
    printf(", \"entities\": [");
    for (size_t at = 0; at < size;) {
        size_t end = at + first_piece_size(text + at, size - at);
        tag_piece(session, text + at, end - at, recall, offset, &printed);
        while (at < end) offset += !is_continuation(text[at++]);
    }
    puts("]}");
    free(text);
}

int main(int count, char **arguments) {
    float recall = 0;
    char *rest = "";
    int option;
    while ((option = getopt(count, arguments, "r:")) == 'r') recall = strtof(optarg, &rest);
    if (option != -1 || optind == count || *rest || !(recall >= -20 && recall <= 20))
        errx(2, "usage: tag [-r RECALL] MODEL.onnx [FILE...], where RECALL is from -20 to 20");

    setenv("ORT_DISABLE_TELEMETRY", "1", 0); // Otherwise onnxruntime may report its use to Microsoft.
    if (!(ort = OrtGetApiBase()->GetApi(ORT_API_VERSION))) errx(1, "onnxruntime is older than its header");
    OrtEnv *env;
    OrtSessionOptions *options;
    OrtSession *session;
    check(ort->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "kerasner", &env));
    check(ort->DisableTelemetryEvents(env));
    check(ort->CreateSessionOptions(&options));
    check(ort->SetIntraOpNumThreads(options, 1));
    check(ort->SetSessionGraphOptimizationLevel(options, ORT_ENABLE_BASIC));
    check(ort->DisableMemPattern(options)); // It would keep a plan for every size of text.
    check(ort->CreateSession(env, arguments[optind++], options, &session));

    if (optind == count) tag_input(session, "standard input", recall);
    for (; optind < count; optind++) {
        if (!freopen(arguments[optind], "rb", stdin)) err(1, "%s", arguments[optind]);
        tag_input(session, arguments[optind], recall);
    }
    ort->ReleaseSession(session);
    ort->ReleaseSessionOptions(options);
    ort->ReleaseEnv(env);
    if (fflush(stdout) || ferror(stdout)) err(1, "standard output");
    return 0;
}
