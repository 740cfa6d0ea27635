// Lua, from its source text.
#include "harness/engine.h"
#include "lauxlib.h"
#include "lualib.h"

static lua_State *lua;

static int lua_pin_write(lua_State *state) {
    pin_write(lua_tointeger(state, 1), lua_tointeger(state, 2));
    return 0;
}

static int lua_pin_read(lua_State *state) {
    lua_pushinteger(state, pin_read(lua_tointeger(state, 1)));
    return 1;
}

int load(const uint8_t *program, size_t size) {
    if (lua) lua_close(lua);
    lua = luaL_newstate();
    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
    lua_register(lua, "pin_write", lua_pin_write);
    lua_register(lua, "pin_read", lua_pin_read);
    if (luaL_loadbuffer(lua, (const char *)program, size, "workload") || lua_pcall(lua, 0, 0, 0)) return 1;
    return lua_getglobal(lua, "run") != LUA_TFUNCTION;
}

int run(int n) {
    lua_pushinteger(lua, n);
    return lua_pcall(lua, 1, 1, 0) ? -1 : lua_tointeger(lua, -1);
}
