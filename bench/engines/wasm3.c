// wasm3, with the whole module compiled before it runs.
#include "harness/engine.h"
#include "wasm3.h"

static IM3Function entry;

static m3ApiRawFunction(wasm_pin_write) {
    m3ApiGetArg(int32_t, pin) m3ApiGetArg(int32_t, level) pin_write(pin, level);
    m3ApiSuccess();
}

static m3ApiRawFunction(wasm_pin_read) {
    m3ApiReturnType(int32_t) m3ApiGetArg(int32_t, pin) m3ApiReturn(pin_read(pin));
}

int load(const uint8_t *program, size_t size) {
    IM3Environment environment = m3_NewEnvironment();
    IM3Runtime runtime = m3_NewRuntime(environment, 16 * 1024, NULL);
    IM3Module module;
    if (m3_ParseModule(environment, &module, program, size) || m3_LoadModule(runtime, module)) return 1;
    // Linking fails, harmlessly, in the modules that import nothing.
    m3_LinkRawFunction(module, "env", "pin_write", "v(ii)", wasm_pin_write);
    m3_LinkRawFunction(module, "env", "pin_read", "i(i)", wasm_pin_read);
    return m3_CompileModule(module) || m3_FindFunction(&entry, runtime, "run");
}

int run(int n) {
    int result = -1;
    if (!m3_CallV(entry, n)) m3_GetResultsV(entry, &result);
    return result;
}
