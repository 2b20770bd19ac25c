def sign_in(page, username):
    page.goto("/admin/login/")
    page.locator("[name=username]").fill(username)
    page.locator("[name=password]").fill("a test password")
    page.keyboard.press("Enter")
    page.wait_for_url("**/admin/")
